import { isObject, type Json, type JsonObject } from "../core/json.ts"

/** Part of a request body that nothing has checked. The readers here give an empty value for the wrong type. */
export type Field = Json | undefined

export const isList = (value: Field): value is ReadonlyArray<Json> => Array.isArray(value)

export const isSet = (value: Field): value is NonNullable<Json> => value !== undefined && value !== null

export const object = (value: Field): JsonObject => (isObject(value) ? value : {})

export const list = (value: Field): ReadonlyArray<Json> => (isList(value) ? value : [])

export const objects = (value: Field): ReadonlyArray<JsonObject> => list(value).map(object)

export const string = (value: Field): string => (typeof value === "string" ? value : "")
