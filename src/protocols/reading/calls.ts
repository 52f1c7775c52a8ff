import type { Json, JsonObject } from "../../core/json.ts"
import type { FinishReason } from "../../core/reply.ts"
import type { Native } from "../../core/request.ts"
import { isObject } from "../json.ts"
import type { ReplySink } from "../protocol.ts"

export interface Call {
  id: string | undefined
  name: string
  input: string | JsonObject
  seal?: string | undefined
  native?: Native | undefined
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

export const deliverCall = (call: Call, reply: ReplySink): void => {
  if (call.name === "") throw new Error("A tool call has no name")
  reply.toolCall(call)
}

export const isCutShort = (reason: FinishReason): boolean => reason === "length" || reason === "content_filter"

/**
 * Delivers a reply's last call. If the reply was cut short, one with no argument text was cut before its arguments,
 * and an object is the provider's repair of half of them.
 */
export const deliverLastCall = (call: Call, reason: FinishReason, reply: ReplySink): void => {
  if (isCutShort(reason) && (typeof call.input !== "string" || call.input.trim() === "")) reply.toolProgress(call.name)
  else deliverCall(call, reply)
}

export interface HeldCall {
  readonly hold: (call: Call) => void
  /** More output follows, so the held call was whole. */
  readonly release: () => void
  readonly end: (reason: FinishReason) => void
}

/** For protocols that close a call before they say whether the reply was cut short. */
export const holdLastCall = (reply: ReplySink): HeldCall => {
  let held: Call | undefined
  const end = (reason: FinishReason) => {
    const call = held
    held = undefined
    if (call !== undefined) deliverLastCall(call, reason, reply)
  }
  const release = () => end("stop")
  return {
    hold: (call) => {
      release()
      // Text that parses is whole whatever follows, and the sink rejects text that does not.
      if (typeof call.input === "string" && call.input.trim() !== "") deliverCall(call, reply)
      else held = call
    },
    release,
    end
  }
}
