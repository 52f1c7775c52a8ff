import * as Schema from "effect/Schema"
import { LocumConfig } from "../src/config/schema.ts"

/** The text of `config.schema.json`. After a change to the schema, `npx vitest run test/config/schema -u` rewrites it. */
export const configJsonSchema = (): string => {
  const { schema, definitions } = Schema.toJsonSchemaDocument(LocumConfig, { onExcessProperty: "ignore" })
  const head = { $schema: "https://json-schema.org/draft/2020-12/schema", title: "Locum's config.yaml" }
  return `${JSON.stringify({ ...head, ...schema, $defs: definitions }, null, 2)}\n`
}
