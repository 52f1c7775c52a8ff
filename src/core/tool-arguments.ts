import type { JsonObject } from "./json.ts"
import { exactText, mayRound, parseMarked, writeMarked } from "./long-integers.ts"
import type { ToolCall } from "./request.ts"

/** The text of a call's arguments, if parsing them may have rounded a number, such as a 64-bit id. */
export const exactOf = (given: string | JsonObject): string | undefined => {
  if (typeof given !== "string") return exactText(given)
  return mayRound(given) ? given.trim() : undefined
}

/** A call's arguments, for a protocol that carries them as text. `write` must build on `writeMarked`. */
export const argumentsOf = (call: ToolCall, write: (input: JsonObject) => string = writeMarked): string =>
  write(argumentsObjectOf(call))

/** A call's arguments, for a protocol that carries them as an object. Write what holds it with `writeMarked`. */
export const argumentsObjectOf = (call: ToolCall): JsonObject =>
  call.exact === undefined ? call.input : (parseMarked(call.exact) as JsonObject)
