import { expect, it } from "@effect/vitest"
import { configJsonSchema } from "../../scripts/config-schema.ts"

it("ships a JSON Schema that is up to date", () =>
  expect(configJsonSchema()).toMatchFileSnapshot("../../config.schema.json"))
