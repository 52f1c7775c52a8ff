import * as Effect from "effect/Effect"
import type { JsonObject } from "../../src/core/json.ts"
import type { Media, Message, Part, Request, Seal, Text, Tool } from "../../src/core/request.ts"
import { Transcript } from "../../src/core/transcript.ts"
import { Sink } from "../../src/failover/sink.ts"
import type { HttpMode } from "../../src/protocols/hand-off/dialect.ts"
import { loadProtocol } from "../../src/protocols/load.ts"
import type { HttpProtocol, Target } from "../../src/protocols/protocol.ts"
import { familyTraits } from "../../src/providers/families.ts"
import { protocols } from "../../src/testing/index.ts"

const loaded = new Map(
  await Promise.all(protocols.map(async (mode) => [mode, await Effect.runPromise(loadProtocol(mode))] as const))
)

const protocolOf = (mode: HttpMode): HttpProtocol => {
  const protocol = loaded.get(mode)
  if (protocol?.type !== "http") throw new Error(`${mode} is not an HTTP protocol`)
  return protocol
}

export const origin = "here"

/** Renders for a model with its family's traits, under any that are given. */
export const render = (mode: HttpMode, request: Request, { model = "m", traits, ...rest }: Partial<Target> = {}) => {
  const rendered = protocolOf(mode).render(request, {
    baseUrl: "https://host.test",
    model,
    traits: { ...familyTraits(model, mode), ...traits },
    origin,
    stream: false,
    session: () => "session-1",
    ...rest
  })
  const text = Buffer.from(rendered.body).toString()
  return { ...rendered, text, body: JSON.parse(text) }
}

const outcomeOf = (read: (sink: Sink) => void) => {
  const sink = new Sink({
    origin,
    toolNames: undefined,
    afterToolResult: false,
    classify: (body, headers) => ({ kind: "rate_limit", message: [body, ...Object.values(headers ?? {})].join(" ") }),
    redact: (text) => text
  })
  let thrown: string | undefined
  try {
    read(sink)
  } catch (error) {
    thrown = String(error)
  }
  const { parts, text } = new Transcript().add(sink.take())
  const failure = thrown ?? (sink.ending ? undefined : (sink.failure ?? sink.cut()).message)
  return { parts, text, ending: sink.ending, refusal: sink.refusal, failure }
}

export const readWhole = (mode: HttpMode, body: JsonObject) =>
  outcomeOf((sink) => protocolOf(mode).readWhole(body, sink))

export const readStream = (mode: HttpMode, ...chunks: ReadonlyArray<string | Uint8Array>) =>
  outcomeOf((sink) => {
    const reader = protocolOf(mode).readStream(sink)
    for (const chunk of chunks) reader.feed(Buffer.from(chunk))
    reader.end()
  })

export const sse = (...events: ReadonlyArray<unknown>): string =>
  events.map((data) => `data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`).join("")

export const text = (value: string): Text => ({ type: "text", text: value })

const message =
  (role: Message["role"]) =>
  (...parts: ReadonlyArray<string | Part>): Message => ({
    role,
    parts: parts.map((part) => (typeof part === "string" ? text(part) : part))
  })

export const system = message("system")
export const user = message("user")
export const assistant = message("assistant")

export const thought = (value: string, seal?: Seal): Part => ({ type: "reasoning", text: value, seal })

export const call = (id: string, name = "weather", seal?: Seal): Part => ({
  type: "tool-call",
  id,
  name,
  input: { city: "Oslo" },
  seal
})

export const result = (id: string, content: string | Media = "Snow", isError = false): Message =>
  message("tool")({
    type: "tool-result",
    id,
    isError,
    content: [typeof content === "string" ? text(content) : content]
  })

export const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

export const image: Media = { type: "media", mediaType: "image/png", data: pixel }

export const weather: Tool = {
  name: "weather",
  parameters: {
    type: "object",
    properties: { city: { type: "string" } },
    required: ["city"],
    additionalProperties: false
  }
}

export const hello: Request = { messages: [user("Hi")] }
