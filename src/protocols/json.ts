import type { Json, JsonObject } from "../core/json.ts"

type Value = Json | undefined

const nothing: ReadonlyArray<never> = []

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value)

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
  const merged = { ...base }
  for (const [key, value] of Object.entries(over)) {
    if (value === undefined || key === "__proto__") continue
    const under: unknown = Reflect.get(merged, key)
    Reflect.set(merged, key, isObject(under) && isObject(value) ? merge(under, value) : value)
  }
  return merged
}

export const omit = (object: JsonObject, ...keys: ReadonlyArray<string>): JsonObject =>
  keys.some((key) => key in object)
    ? Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)))
    : object

export const isEmpty = (object: object): boolean => Object.keys(object).length === 0
