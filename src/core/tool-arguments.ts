import type { JsonObject } from "./json.ts"
import type { ToolCall } from "./request.ts"

/** The text of a call's arguments, if parsing it may have rounded a number, such as a 64-bit id. */
export const exactOf = (text: string): string | undefined => (/\d{16}/.test(text) ? text.trim() : undefined)

/** A call's arguments, for a protocol that carries them as text. */
export const argumentsOf = (call: ToolCall, write: (input: JsonObject) => string = JSON.stringify): string =>
  call.exact ?? write(call.input)
