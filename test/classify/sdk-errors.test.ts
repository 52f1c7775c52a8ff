import Anthropic from "@anthropic-ai/sdk"
import { classifyError, type Failure } from "locum/classify"
import { once } from "node:events"
import { createServer, type RequestListener } from "node:http"
import type { AddressInfo } from "node:net"
import OpenAI from "openai"
import { describe, expect, it, onTestFinished } from "vitest"
import { errorBody } from "./replies.ts"

interface Options {
  readonly timeout?: number
  readonly signal?: AbortSignal
}

const request = {
  model: "m",
  max_tokens: 5,
  messages: [{ role: "user" as const, content: "Hi" }],
  stream: true as const
}

const clients = {
  openai: (baseURL: string, options: Options) =>
    new OpenAI({ baseURL, apiKey: "test", maxRetries: 0, logLevel: "off" }).chat.completions.create(request, options),
  anthropic: (baseURL: string, options: Options) =>
    new Anthropic({ baseURL, apiKey: "test", maxRetries: 0, logLevel: "off" }).messages.create(request, options)
}

const answer =
  (status: number, body: string, headers = {}): RequestListener =>
  (_, response) =>
    response.writeHead(status, headers).end(body)

const sse = { "content-type": "text/event-stream" }

describe.each(Object.entries(clients))("what the %s client throws", (_name, call) => {
  const failureFrom = async (listener: RequestListener, options: Options = {}): Promise<Failure> => {
    const server = createServer(listener).listen(0, "127.0.0.1")
    onTestFinished(() => server.close().closeAllConnections())
    await once(server, "listening")
    try {
      for await (const _ of await call(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, options));
    } catch (error) {
      return classifyError(error)
    }
    throw new Error("The client did not throw")
  }

  it.each<[string, RequestListener, Partial<Failure>]>([
    [
      "a throttle",
      answer(429, errorBody("Slow down."), { "Retry-After": "12" }),
      { kind: "rate_limit", status: 429, resetSeconds: 12, message: "Slow down." }
    ],
    [
      "a flat body",
      answer(400, '{"detail":"Insufficient balance"}'),
      { kind: "capacity", message: "Insufficient balance" }
    ],
    ["a page", answer(502, "<html><title>Bad gateway</title></html>"), { kind: "transient", message: "Bad gateway" }],
    ["no body", answer(401, ""), { kind: "auth", message: "The provider answered HTTP 401 with no message." }],
    [
      "an error event",
      answer(200, `event: error\ndata: ${errorBody("Overloaded", { type: "overloaded_error" })}\n\n`, sse),
      { kind: "transient", cause: "overload" }
    ],
    [
      "a malformed event",
      answer(200, "event: message_start\ndata: {oops\n\n", sse),
      { kind: "transient", cause: "invalid_reply" }
    ],
    ["a dropped connection", ({ socket }) => socket.destroy(), { kind: "transient", cause: "connection" }],
    [
      "a cut stream",
      ({ socket }, response) => response.writeHead(200, sse).write(": hello\n\n", () => socket.end()),
      { kind: "transient", cause: "connection" }
    ]
  ])("is classified for %s", async (_, listener, expected) => {
    expect(await failureFrom(listener)).toMatchObject(expected)
  })

  it("is a timeout when the server stays silent", async () => {
    expect(await failureFrom(() => {}, { timeout: 30 })).toMatchObject({ kind: "transient", cause: "timeout" })
  })

  it("is not the provider's fault when the caller aborts", async () => {
    const abort = new AbortController()
    expect((await failureFrom(() => abort.abort(), { signal: abort.signal })).kind).toBe("bad_request")
  })
})

it("classifies an error that refers to itself", () => {
  const loop: Record<string, unknown> = { message: "429 Daily limit reached" }
  expect(classifyError(Object.assign(loop, { cause: loop })).kind).toBe("bad_request")
  expect(classifyError(Object.assign(loop, { status: 429, error: loop })).kind).toBe("capacity")
})
