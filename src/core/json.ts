import type * as Schema from "effect/Schema"

export type Json = Schema.Json
export type JsonObject = { readonly [key: string]: Json }

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value)

/** Forgives a byte-order mark. Gives no reason for a failure, as the parser's own would quote the text. */
export const parseObject = (text: string): JsonObject | undefined => {
  try {
    const value: unknown = JSON.parse(text.trim())
    return isObject(value) ? value : undefined
  } catch {
    return undefined
  }
}

/** The object less its `undefined` fields. */
export const defined = <Fields extends object>(
  fields: Fields
): Record<string, Exclude<Fields[keyof Fields], undefined>> => {
  const kept: Record<string, unknown> = {}
  for (const key in fields) if (fields[key] !== undefined) kept[key] = fields[key]
  return kept as Record<string, Exclude<Fields[keyof Fields], undefined>>
}
