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
