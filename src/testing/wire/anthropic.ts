import { parseObject } from "../../core/json.ts"
import type { Kind } from "../../core/failure.ts"
import type { Call, Problem } from "../call.ts"
import { sealsOf } from "../claude.ts"
import { type Event, inHalves, newId, sse, type Turn, typed, type Wire } from "./wire.ts"

const faults: Readonly<Record<Kind, Problem>> = {
  capacity: {
    message:
      "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or purchase credits."
  },
  rate_limit: {
    status: 429,
    type: "rate_limit_error",
    message: "This request would exceed your organization's rate limit of 50 requests per minute."
  },
  transient: { status: 529, type: "overloaded_error", message: "Overloaded" },
  auth: { status: 401, type: "authentication_error", message: "invalid x-api-key" },
  not_found: { status: 404, type: "not_found_error", message: "model: not found" },
  context_overflow: { message: "prompt is too long: 210412 tokens > 200000 maximum" },
  content_policy: { message: "Output blocked by content filtering policy" },
  bad_request: { message: "messages: Input should be a valid list" }
}

const stopReasons = { stop: "end_turn", tool_calls: "tool_use", length: "max_tokens", content_filter: "refusal" }

const ending = ({ finish, refusal }: Turn): object => ({
  stop_reason: stopReasons[finish],
  stop_sequence: null,
  stop_details: refusal
    ? { type: "refusal", category: refusal.category ?? null, explanation: refusal.explanation }
    : null
})

const message = ({ usage }: Turn, { model }: Call, outputTokens: number): object => ({
  id: newId("msg_"),
  type: "message",
  role: "assistant",
  model,
  usage: {
    input_tokens: usage.input - usage.cacheRead - usage.cacheWrite,
    cache_read_input_tokens: usage.cacheRead,
    cache_creation_input_tokens: usage.cacheWrite,
    output_tokens: outputTokens
  }
})

interface Block {
  readonly whole: object
  readonly start: object
  readonly deltas: (delta: (role: Event["role"], fields: object) => Event) => ReadonlyArray<Event>
}

const thinkingBlock = (chunks: ReadonlyArray<string>, signature: string): Block => ({
  whole: { type: "thinking", thinking: chunks.join(""), signature },
  start: { type: "thinking", thinking: "", signature: "" },
  deltas: (delta) => [
    ...chunks.map((thinking) => delta("output", { type: "thinking_delta", thinking })),
    delta("closing", { type: "signature_delta", signature })
  ]
})

const redactedBlock = (data: string): Block => {
  const whole = { type: "redacted_thinking", data }
  return { whole, start: whole, deltas: () => [] }
}

const textBlock = (chunks: ReadonlyArray<string>): Block => ({
  whole: { type: "text", text: chunks.join("") },
  start: { type: "text", text: "" },
  deltas: (delta) => chunks.map((text) => delta("output", { type: "text_delta", text }))
})

const toolBlock = ({ id = newId("toolu_"), name, json }: Turn["toolCalls"][number]): Block => ({
  whole: { type: "tool_use", id, name, input: parseObject(json) ?? {} },
  start: { type: "tool_use", id, name, input: {} },
  deltas: (delta) => inHalves(json, (role, piece) => delta(role, { type: "input_json_delta", partial_json: piece }))
})

const blocks = (turn: Turn, call: Call): ReadonlyArray<Block> => {
  const { signature, redacted } = sealsOf(turn, call)
  return [
    ...(signature ? [thinkingBlock(turn.reasoning, signature)] : []),
    ...(redacted ? [redactedBlock(redacted)] : []),
    ...(turn.text.length > 0 ? [textBlock(turn.text)] : []),
    ...turn.toolCalls.map(toolBlock)
  ]
}

const error = ({ type = "invalid_request_error", message }: Problem): object => ({
  error: { type, message },
  request_id: newId("req_")
})

export const anthropic: Wire = {
  reply: (turn, call) => ({
    ...message(turn, call, turn.usage.output),
    content: blocks(turn, call).map((block) => block.whole),
    ...ending(turn)
  }),
  events: (turn, call) => [
    typed("opening", "message_start", {
      message: {
        ...message(turn, call, Math.min(1, turn.usage.output)),
        content: [],
        stop_reason: null,
        stop_sequence: null
      }
    }),
    typed("opening", "ping"),
    ...blocks(turn, call).flatMap((block, index) => [
      typed("opening", "content_block_start", { index, content_block: block.start }),
      ...block.deltas((role, delta) => typed(role, "content_block_delta", { index, delta })),
      typed("closing", "content_block_stop", { index })
    ]),
    typed("closing", "message_delta", { delta: ending(turn), usage: { output_tokens: turn.usage.output } }),
    typed("closing", "message_stop")
  ],
  faults: () => faults,
  error: (problem) => ({ body: { type: "error", ...error(problem) } }),
  errorEvent: (problem) => typed("error", "error", error(problem)),
  keepAlive: 'event: ping\ndata: {"type":"ping"}\n\n',
  framing: () => sse()
}
