import type { JsonObject } from "../../core/json.ts"
import type { Problem } from "../call.ts"
import { type Field, isSet, list, object, string } from "../json.ts"
import { first, rootCombinator, subschemas, unknownField, type Verdict, words } from "./rule.ts"

/** 504 for `gpt-5.4`. Undefined for other names, which get no model's rules. */
export const gptVersion = (model: string): number | undefined => {
  const match = /^gpt-(\d)(?:\.(\d+))?/.exec(model)
  return match ? Number(match[1]) * 100 + Number(match[2] ?? 0) : undefined
}

const isOSeries = (model: string): boolean => /^o\d(?:-|$)/.test(model)

export const reasons = (model: string): boolean =>
  isOSeries(model) || ((gptVersion(model) ?? 0) >= 500 && !model.includes("-chat"))

const effortsOf = (model: string): string => {
  const version = gptVersion(model) ?? 0
  const highest = version >= 506 ? "xhigh max" : "xhigh"
  if (isOSeries(model)) return "low medium high"
  if (version === 500) return "minimal low medium high"
  if (version === 501) return "none low medium high"
  return model.includes("-pro") ? `medium high ${highest}` : `none low medium high ${highest}`
}

export const unsupported = (param: string, advice = ""): Problem => ({
  code: "unsupported_parameter",
  param,
  message: `Unsupported parameter: '${param}' is not supported with this model.${advice}`
})

export const missing = (param: string): Problem => ({
  code: "missing_required_parameter",
  param,
  message: `Missing required parameter: '${param}'.`
})

export const unknownParameter = (body: JsonObject, known: ReadonlySet<string>): Verdict => {
  const param = unknownField(body, known)
  return param && { code: "unknown_parameter", param, message: `Unknown parameter: '${param}'.` }
}

export const tooLong = (param: string, value: Field, limit: number): Verdict =>
  string(value).length > limit && {
    code: "string_above_max_length",
    param,
    message: `Invalid '${param}': string too long. Expected a string with maximum length ${limit}, but got a string with length ${string(value).length} instead.`
  }

export const badName = (param: string, name: Field): Verdict =>
  tooLong(param, name, 64) ||
  (!/^[\w-]+$/.test(string(name)) && {
    code: "invalid_value",
    param,
    message: `Invalid '${param}': string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.`
  })

export const badEffort = (param: string, effort: Field, model: string): Verdict => {
  if (!isSet(effort)) return undefined
  if (!reasons(model)) return (gptVersion(model) ?? 500) < 500 && unsupported(param)
  return (
    !words(effortsOf(model)).has(string(effort)) && {
      code: "unsupported_value",
      param,
      message: `Unsupported value: '${param}' does not support '${string(effort)}' with this model. Supported values are: ${effortsOf(model)}.`
    }
  )
}

export const badSampling = ({ temperature, top_p }: JsonObject, effort: Field, model: string): Verdict => {
  if (!reasons(model) || effort === "none") return undefined
  return (
    (isSet(temperature) && temperature !== 1 && unsupported("temperature")) || (isSet(top_p) && unsupported("top_p"))
  )
}

const flawOf = (schema: JsonObject, strict: boolean): Verdict => {
  if (schema.type === "array" && !isSet(schema.items)) return "array schema missing items."
  if (strict && schema.type === "object") {
    if (schema.additionalProperties !== false)
      return "'additionalProperties' is required to be supplied and to be false."
    const optional = Object.keys(object(schema.properties)).find((name) => !list(schema.required).includes(name))
    if (optional) return `'required' is required to include every key in properties. Missing '${optional}'.`
  }
  return first(subschemas(schema), (child) => flawOf(child, strict))
}

const badSchema = (subject: string, code: string, schema: Field, strict: boolean): Verdict => {
  if (!isSet(schema)) return undefined
  const root = object(schema)
  const flaw =
    root.type !== "object" || rootCombinator(root)
      ? "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf' at the top level."
      : flawOf(root, strict)
  return typeof flaw === "string" && { code, message: `Invalid schema for ${subject}: ${flaw}` }
}

export const badFunction = (param: string, { name, parameters, strict }: JsonObject): Verdict =>
  badName(`${param}.name`, name) ||
  badSchema(`function '${string(name)}'`, "invalid_function_parameters", parameters, strict === true)

export const badFormat = ({ name, schema, strict }: JsonObject): Verdict =>
  strict === true && badSchema(`response_format '${string(name)}'`, "invalid_json_schema", schema, true)
