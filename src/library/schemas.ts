import * as LanguageModel from "effect/ai/LanguageModel"
import * as AiTool from "effect/ai/Tool"
import * as Function from "effect/Function"
import * as Schema from "effect/Schema"
import type { JsonObject } from "../core/json.ts"
import type { Tool } from "../core/request.ts"

// Both are memoised, because making a JSON Schema costs more than the rest of a call.

/** Effect's default describes a schema's JSON form, but then cannot read it: a date's text, or `null` for `undefined`. */
export const outputOf = Function.memoize((schema: Schema.Constraint) =>
  LanguageModel.defaultCodecTransformer(Schema.toCodecJson(schema))
) as LanguageModel.CodecTransformer

export const toolOf: (tool: AiTool.Any) => Tool = Function.memoize((tool: AiTool.Any) => {
  if (AiTool.isProviderDefined(tool)) throw new Error(`${tool.name} is one vendor's own tool, and cannot fail over`)
  const strict = AiTool.getStrictMode(tool)
  const parameters = AiTool.getJsonSchema(tool, strict ? { transformer: closed } : undefined) as JsonObject
  return { name: tool.name, description: AiTool.getDescription(tool), parameters, strict }
})

/** Effect leaves objects open to other keys, and a strict mode takes only closed ones. */
const closed: LanguageModel.CodecTransformer = (codec) => {
  const { schema, definitions } = Schema.toJsonSchemaDocument(codec, { onExcessProperty: "error" })
  return { codec, jsonSchema: Object.keys(definitions).length > 0 ? { ...schema, $defs: definitions } : schema }
}
