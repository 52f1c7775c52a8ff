import { type Protocol, type Script, type StartedFake, startFake, type FakeOptions } from "../../src/testing/index.ts"
import { onTestFinished } from "vitest"

/** A fake that lives as long as the running test. */
export const fakeFor = async (script?: Script, options?: FakeOptions): Promise<StartedFake> => {
  const fake = await startFake(script, options)
  onTestFinished(fake.close)
  return fake
}

export interface Sending {
  readonly model?: string
  readonly stream?: boolean
  /** Laid over the smallest valid request. */
  readonly body?: object
  readonly headers?: Record<string, string>
  readonly path?: string
  readonly signal?: AbortSignal
}

const hello = { role: "user", content: "Hi" }

const smallest = (protocol: Protocol, model: string, stream: boolean): readonly [path: string, body: object] => {
  switch (protocol) {
    case "chat_completions":
      return ["/chat/completions", { model, stream, messages: [hello] }]
    case "codex_responses":
      return ["/responses", { model, stream, store: false, input: [hello] }]
    case "anthropic_messages":
      return ["/v1/messages", { model, stream, max_tokens: 4096, messages: [hello] }]
    case "gemini_native":
      return [
        `/models/${model}:${stream ? "streamGenerateContent?alt=sse" : "generateContent"}`,
        { contents: [{ role: "user", parts: [{ text: "Hi" }] }] }
      ]
    case "bedrock_converse":
      return [
        `/model/${encodeURIComponent(model)}/${stream ? "converse-stream" : "converse"}`,
        { messages: [{ role: "user", content: [{ text: "Hi" }] }] }
      ]
  }
}

export const send = (
  fake: Pick<StartedFake, "entry" | "url">,
  protocol: Protocol,
  sending: Sending = {}
): Promise<Response> => {
  const entry = fake.entry(protocol, sending.model)
  const [path, body] = smallest(protocol, entry.model, sending.stream ?? false)
  const version = protocol === "anthropic_messages" && { "anthropic-version": "2023-06-01" }
  return fetch(sending.path ? fake.url + sending.path : entry.base_url + path, {
    method: "POST",
    headers: { authorization: `Bearer ${entry.api_key}`, ...version, ...sending.headers },
    body: JSON.stringify({ ...body, ...sending.body }),
    signal: sending.signal
  })
}

/** The start of a PNG of this width: enough to tell its type and size. */
export const png = (width = 1): string => {
  const bytes = Buffer.from("89504e470d0a1a0a0000000d494844520000000100000001", "hex")
  bytes.writeUInt32BE(width, 16)
  return bytes.toString("base64")
}
