import * as Effect from "effect/Effect"
import { parseObject } from "../../core/json.ts"
import type { Kind } from "../../core/failure.ts"
import { optionalPackage } from "../../core/optional-package.ts"
import type { Call, Problem } from "../call.ts"
import { fromConverse, sealsOf } from "../claude.ts"
import { type Event, type Framing, inHalves, newId, type Turn, type Wire } from "./wire.ts"

const throttled = (message: string): Problem => ({ status: 429, type: "ThrottlingException", message })

const faults: Readonly<Record<Kind, Problem>> = {
  capacity: throttled("Too many tokens per day, please wait before trying again."),
  rate_limit: throttled("Too many requests, please wait before trying again."),
  transient: {
    status: 503,
    type: "ServiceUnavailableException",
    message: "Bedrock is unable to process your request."
  },
  auth: {
    status: 403,
    type: "UnrecognizedClientException",
    message: "The security token included in the request is invalid."
  },
  not_found: {
    status: 404,
    type: "ResourceNotFoundException",
    message:
      "This model version has reached the end of its life. Please refer to the AWS documentation for more details."
  },
  context_overflow: { message: "Input is too long for requested model." },
  content_policy: { message: "The model returned the following errors: Output blocked by content filtering policy" },
  bad_request: { message: "Malformed input request, please reformat your input and try again." }
}

const stopReasons = {
  stop: "end_turn",
  tool_calls: "tool_use",
  length: "max_tokens",
  content_filter: "content_filtered"
}

const metadata = ({ usage }: Turn): object => ({
  usage: {
    inputTokens: usage.input - usage.cacheRead - usage.cacheWrite,
    cacheReadInputTokens: usage.cacheRead,
    cacheWriteInputTokens: usage.cacheWrite,
    outputTokens: usage.output,
    totalTokens: usage.input + usage.output
  },
  metrics: { latencyMs: 1 }
})

const seals = (turn: Turn, call: Call): ReturnType<typeof sealsOf> =>
  call.model.includes("claude") ? sealsOf(turn, fromConverse(call)) : {}

const reply = (turn: Turn, call: Call): object => {
  const { signature, redacted } = seals(turn, call)
  const reasoningText = { text: turn.reasoning.join(""), signature }
  const content = [
    ...(turn.reasoning.length > 0 ? [{ reasoningContent: { reasoningText } }] : []),
    ...(redacted ? [{ reasoningContent: { redactedContent: redacted } }] : []),
    ...(turn.text.length > 0 ? [{ text: turn.text.join("") }] : []),
    ...turn.toolCalls.map(({ id = newId("tooluse_"), name, json }) => ({
      toolUse: { toolUseId: id, name, input: parseObject(json) ?? {} }
    }))
  ]
  return {
    output: { message: { role: "assistant", content } },
    stopReason: stopReasons[turn.finish],
    ...metadata(turn)
  }
}

const delta = (role: Event["role"], delta: object): Event => ({ role, name: "contentBlockDelta", data: { delta } })

const events = (turn: Turn, call: Call): ReadonlyArray<Event> => {
  const { signature, redacted } = seals(turn, call)
  const blocks: ReadonlyArray<ReadonlyArray<Event>> = [
    [
      ...turn.reasoning.map((text) => delta("output", { reasoningContent: { text } })),
      ...(signature ? [delta("closing", { reasoningContent: { signature } })] : [])
    ],
    redacted ? [delta("output", { reasoningContent: { redactedContent: redacted } })] : [],
    turn.text.map((text) => delta("output", { text })),
    ...turn.toolCalls.map(({ id = newId("tooluse_"), name, json }): ReadonlyArray<Event> => [
      { role: "opening", name: "contentBlockStart", data: { start: { toolUse: { toolUseId: id, name } } } },
      ...inHalves(json, (role, input) => delta(role, { toolUse: { input } }))
    ])
  ]
  const stop: Event = { role: "closing", name: "contentBlockStop", data: {} }
  return [
    { role: "opening", name: "messageStart", data: { role: "assistant" } },
    ...blocks
      .filter((block) => block.length > 0)
      .flatMap((block, contentBlockIndex) =>
        [...block, stop].map((event) => ({ ...event, data: Object.assign({ contentBlockIndex }, event.data) }))
      ),
    { role: "closing", name: "messageStop", data: { stopReason: stopReasons[turn.finish] } },
    { role: "closing", name: "metadata", data: metadata(turn) }
  ]
}

const loadFraming = async (): Promise<Framing> => {
  const { EventStreamCodec } = await Effect.runPromise(
    optionalPackage("@smithy/eventstream-codec", () => import("@smithy/eventstream-codec"))
  )
  const codec = new EventStreamCodec(
    (bytes: Uint8Array | string) => Buffer.from(bytes).toString(),
    (text) => Buffer.from(text)
  )
  const header = (value: string) => ({ type: "string" as const, value })
  return {
    contentType: "application/vnd.amazon.eventstream",
    encode: ({ role, name = "", data }) => {
      const type = role === "error" ? "exception" : "event"
      return codec.encode({
        headers: {
          ":message-type": header(type),
          [`:${type}-type`]: header(name),
          ":content-type": header("application/json")
        },
        body: Buffer.from(JSON.stringify(data))
      })
    }
  }
}

let framing: Promise<Framing> | undefined

export const bedrock: Wire = {
  reply,
  events,
  faults: () => faults,
  error: ({ type = "ValidationException", message }) => ({ body: { message }, headers: { "x-amzn-errortype": type } }),
  errorEvent: ({ type = "ValidationException", message }) => ({
    role: "error",
    name: type.charAt(0).toLowerCase() + type.slice(1),
    data: { message }
  }),
  keepAlive: "",
  framing: () => (framing ??= loadFraming())
}
