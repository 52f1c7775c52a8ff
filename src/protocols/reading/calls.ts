import { isObject, type Json, type JsonObject } from "../../core/json.ts"
import type { FinishReason } from "../../core/reply.ts"

export interface Call {
  id: string | undefined
  name: string
  input: string | JsonObject
  seal?: string | undefined
}

/** Arguments come as JSON text or as an object. Anything else is handed on as text, for the sink to reject. */
export const inputOf = (value: Json | undefined): string | JsonObject =>
  typeof value === "string" || isObject(value)
    ? value
    : value === undefined || value === null
      ? ""
      : JSON.stringify(value)

export const addInput = (call: Call, piece: string | JsonObject): void => {
  if (piece === "") return
  call.input = typeof piece === "string" && typeof call.input === "string" ? call.input + piece : piece
}

export const isCutShort = (reason: FinishReason): boolean => reason === "length" || reason === "content_filter"

/** A whole reply's blocks, less a call at which it was cut short: the provider has made an object of half its arguments. */
export const withoutCutCall = (
  blocks: ReadonlyArray<JsonObject>,
  reason: FinishReason,
  isCall: (block: JsonObject) => boolean
): ReadonlyArray<JsonObject> => {
  const last = blocks.at(-1)
  return last !== undefined && isCutShort(reason) && isCall(last) ? blocks.slice(0, -1) : blocks
}
