import { isObject, type JsonObject } from "../../core/json.ts"
import type { Call, Problem } from "../call.ts"
import { list, object } from "../json.ts"

/** A message alone is a plain 400. Anything falsy lets the request pass, so a rule can be `condition && message`. */
export type Verdict = Problem | string | false | undefined

export type Rule = (call: Call) => Verdict

/** The first objection to any of the items. */
export const first = <A>(items: ReadonlyArray<A>, judge: (item: A, index: number) => Verdict): Verdict => {
  for (const [index, item] of items.entries()) {
    const verdict = judge(item, index)
    if (verdict) return verdict
  }
  return undefined
}

export const all =
  (...rules: ReadonlyArray<Rule>): Rule =>
  (call) =>
    first(rules, (rule) => rule(call))

export const problemOf = (verdict: Verdict): Problem | undefined => {
  if (!verdict) return undefined
  return typeof verdict === "string" ? { message: verdict } : verdict
}

/** A set of the words in a text. */
export const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/))

export const unknownField = (fields: object, known: ReadonlySet<string>): string | undefined =>
  Object.keys(fields).find((field) => !known.has(field))

export const rootCombinator = (schema: object): boolean => ["anyOf", "oneOf", "allOf"].some((key) => key in schema)

export const subschemas = ({ properties, $defs, anyOf, items }: JsonObject): ReadonlyArray<JsonObject> =>
  [...Object.values(object(properties)), ...Object.values(object($defs)), ...list(anyOf), items].filter(isObject)
