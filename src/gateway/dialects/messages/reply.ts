import type { Finish, FinishReason, Reply, ReplyPart, Usage } from "../../../core/reply.ts"
import type { Seal, ToolCall } from "../../../core/request.ts"
import { argumentsObjectOf, argumentsOf } from "../../../core/tool-arguments.ts"
import { OVERFLOW_CODE, type Problem, THREAD_LOST } from "../../problem.ts"
import { attemptsOf, namedEvent, provenance, type Stamp, type StreamWriter, type Wire } from "../dialect.ts"
import { passthrough } from "../native.ts"
import { carried, pack } from "../seals.ts"

const { own, usage } = passthrough("anthropic_messages")

const errorTypes: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error"
}

/** Claude Code compacts the conversation when it reads the first phrase, and lowers `max_tokens` on the second. */
const OVERFLOW_WORDING = /prompt is too long|exceed context limit/i

export const errorBody = ({ status, code, message, attempts }: Problem): Wire => ({
  type: "error",
  error: {
    type: errorTypes[status] ?? (status >= 500 ? "api_error" : "invalid_request_error"),
    message: code === OVERFLOW_CODE && !OVERFLOW_WORDING.test(message) ? `prompt is too long: ${message}` : message,
    details: code === THREAD_LOST.code ? { error_code: code } : undefined,
    attempts: attempts && attemptsOf(attempts)
  }
})

const stopReasons: Record<FinishReason, string> = {
  stop: "end_turn",
  length: "max_tokens",
  tool_calls: "tool_use",
  content_filter: "refusal",
  other: "end_turn"
}

/** Anthropic's own reasons that say more than Locum's. */
const FINER_REASONS = ["stop_sequence", "pause_turn", "model_context_window_exceeded", "schema_enforcement_failed"]

const stopReason = ({ reason, nativeReason }: Finish) =>
  FINER_REASONS.find((finer) => finer === nativeReason) ?? stopReasons[reason]

const usageOf = ({ input = 0, output = 0, cacheRead = 0, cacheWrite = 0, reasoning }: Usage): Wire => ({
  input_tokens: Math.max(0, input - cacheRead - cacheWrite),
  cache_creation_input_tokens: cacheWrite,
  cache_read_input_tokens: cacheRead,
  output_tokens: output,
  output_tokens_details: reasoning === undefined ? undefined : { thinking_tokens: reasoning }
})

const signatureOf = (seal: Seal | undefined) => (seal ? pack({ on: "reasoning", seal }) : "")

/**
 * A call's seal rides in a block just before it. A text's has no room: its block would end the reply, and clients
 * take the last block for the answer.
 */
const carrierOf = ({ seal, id }: ToolCall): Wire | undefined => {
  const data = carried("tool-call", seal, id)
  return data === undefined ? undefined : { type: "redacted_thinking", data }
}

const toolUse = (call: ToolCall): Wire => ({
  type: "tool_use",
  ...own(call.native),
  id: call.id,
  name: call.name,
  input: argumentsObjectOf(call)
})

const blocksOf = (part: ReplyPart): Wire | ReadonlyArray<Wire> => {
  switch (part.type) {
    case "text":
      return part.text === "" ? [] : { type: "text", ...own(part.native), text: part.text }
    case "reasoning":
      return { type: "thinking", thinking: part.text, signature: signatureOf(part.seal) }
    case "tool-call": {
      const carrier = carrierOf(part)
      return carrier ? [carrier, toolUse(part)] : toolUse(part)
    }
    case "opaque":
      return own(part.native) ?? []
  }
}

const envelope = (stamp: Stamp, model: string): Wire => ({
  id: `msg_${stamp.id}`,
  type: "message",
  role: "assistant",
  model
})

const ending = (finish: Finish): Wire => ({
  stop_sequence: null,
  stop_details: null,
  ...own(finish.native),
  usage: undefined,
  stop_reason: stopReason(finish)
})

export const wholeReply = ({ parts, finish }: Reply, stamp: Stamp): Wire => ({
  content: parts.flatMap(blocksOf),
  ...ending(finish),
  ...envelope(stamp, finish.model),
  usage: usage(finish, usageOf(finish.usage)),
  locum: provenance(finish)
})

export const streamWriter = (stamp: Stamp): StreamWriter => {
  let started = false
  let index = -1
  let textOpen = false
  const start = (block: Wire) => namedEvent("content_block_start", { index: ++index, content_block: block })
  const delta = (json: string) =>
    `event: content_block_delta\ndata: {"type":"content_block_delta","index":${index},"delta":${json}}\n\n`
  const deltaOf = (fields: Wire) => delta(JSON.stringify(fields))
  const stop = () => namedEvent("content_block_stop", { index })

  /** Clients gather a block's `input` from deltas alone. */
  const block = (whole: Wire | undefined, input?: string) => {
    if (whole === undefined) return ""
    if (whole.input === undefined) return start(whole) + stop()
    return (
      start({ ...whole, input: {} }) +
      deltaOf({ type: "input_json_delta", partial_json: input ?? JSON.stringify(whole.input) }) +
      stop()
    )
  }

  const closeText = (citations: unknown) => {
    if (!textOpen) return ""
    textOpen = false
    const cited = Array.isArray(citations)
      ? citations.map((citation) => deltaOf({ type: "citations_delta", citation }))
      : []
    return cited.join("") + stop()
  }

  return {
    event: (event) => {
      switch (event.type) {
        case "route": {
          if (started) return ""
          started = true
          const empty = { content: [], stop_reason: null, stop_sequence: null, usage: usageOf({}) }
          return namedEvent("message_start", { message: { ...envelope(stamp, event.model), ...empty } })
        }
        case "open":
          // A text block waits for its first text, since Anthropic rejects an empty one that is sent back.
          return event.block === "text" ? "" : start({ type: "thinking", thinking: "", signature: "" })
        case "delta": {
          const text = JSON.stringify(event.text)
          if (event.block === "reasoning") return delta(`{"type":"thinking_delta","thinking":${text}}`)
          const opening = textOpen ? "" : start({ type: "text", text: "" })
          textOpen = true
          return opening + delta(`{"type":"text_delta","text":${text}}`)
        }
        case "close":
          if (event.block === "text") return closeText(own(event.native)?.citations)
          return (event.seal ? deltaOf({ type: "signature_delta", signature: signatureOf(event.seal) }) : "") + stop()
        case "tool-call":
          return block(carrierOf(event)) + block(toolUse(event), argumentsOf(event))
        case "opaque":
          return block(own(event.native))
        case "finish":
          return (
            namedEvent("message_delta", {
              delta: ending(event),
              usage: usage(event, usageOf(event.usage)),
              locum: provenance(event)
            }) + namedEvent("message_stop", {})
          )
      }
    },
    keepAlive: () => namedEvent("ping", {}),
    failure: (problem) => namedEvent("error", errorBody(problem))
  }
}
