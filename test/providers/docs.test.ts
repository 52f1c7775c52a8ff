import * as Schema from "effect/Schema"
import { readFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { parse } from "yaml"
import { withProviderTables } from "../../scripts/provider-table.ts"
import { ProfileSchema } from "../../src/providers/profile-schema.ts"
import { makeRegistry } from "../../src/providers/registry.ts"

const page = (name: string) => fileURLToPath(new URL(`../../docs/${name}`, import.meta.url))

it("the provider tables are up to date", async () => {
  const file = page("providers.md")
  const fresh = withProviderTables(readFileSync(file, "utf8"), makeRegistry([]).all)
  expect(fresh).toContain("| `openrouter` | OpenRouter |")
  await expect(fresh).toMatchFileSnapshot(file)
})

it("every provider.yaml in the guide is a valid profile", () => {
  const blocks = [...readFileSync(page("writing-a-provider.md"), "utf8").matchAll(/```yaml\n([^]*?)```/g)]
  const decode = Schema.decodeUnknownSync(ProfileSchema, { onExcessProperty: "error" })
  expect(blocks.map(([, text = ""]) => decode(parse(text)).name)).toEqual(["acme", "acme"])
})
