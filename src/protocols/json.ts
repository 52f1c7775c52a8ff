/// <reference lib="es2024.string" />
import { isObject, type Json, type JsonObject } from "../core/json.ts"
import { writeMarked } from "../core/long-integers.ts"

type Value = Json | undefined

const nothing: ReadonlyArray<never> = []

// A value of the wrong type reads as absent.
export const asObject = (value: Value): JsonObject | undefined => (isObject(value) ? value : undefined)
export const asString = (value: Value): string | undefined => (typeof value === "string" ? value : undefined)
export const asNumber = (value: Value): number | undefined =>
  typeof value === "number" && value >= 0 && value < Infinity ? value : undefined
export const asArray = (value: Value): ReadonlyArray<Json> => (Array.isArray(value) ? value : nothing)
export const asObjects = (value: Value): ReadonlyArray<JsonObject> =>
  Array.isArray(value) ? value.filter(isObject) : nothing

/** `over` on top of `base`. Objects merge key by key, `undefined` changes nothing, and anything else replaces. */
export const merge = <A extends object>(base: A, over: object | undefined): A => {
  if (over === undefined) return base
  const merged: Record<string, unknown> = {}
  layOn(merged, base)
  layOn(merged, over)
  return merged as A
}

const layOn = (merged: Record<string, unknown>, layer: object) => {
  for (const key in layer) {
    const value: unknown = layer[key as keyof typeof layer]
    if (value === undefined || key === "__proto__") continue
    const under = merged[key]
    merged[key] = isObject(under) && isObject(value) ? merge(under, value) : value
  }
}

export const omit = (object: JsonObject, ...keys: ReadonlyArray<string>): JsonObject =>
  keys.some((key) => key in object)
    ? Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)))
    : object

export const isEmpty = (object: object): boolean => Object.keys(object).length === 0

/** The object less one key of one of its fields, and less that field if nothing else is in it. */
export const omitWithin = (object: JsonObject, field: string, key: string): JsonObject => {
  const rest = omit(asObject(object[field]) ?? {}, key)
  return isEmpty(rest) ? omit(object, field) : { ...object, [field]: rest }
}

const isWellFormed = (value: unknown): boolean => {
  if (typeof value === "string") return value.isWellFormed()
  if (Array.isArray(value)) return value.every(isWellFormed)
  if (isObject(value)) for (const key in value) if (!key.isWellFormed() || !isWellFormed(value[key])) return false
  return true
}

/** Providers reject half a surrogate pair, and those are the only `\ud…` escapes that `JSON.stringify` writes. */
export const stringify = (value: unknown): string => {
  const json = writeMarked(value)
  if (isWellFormed(value)) return json
  return json.replace(/\\(?:\\|ud[0-9a-f]{3})/g, (found) => (found.length > 2 ? "\ufffd" : found))
}
