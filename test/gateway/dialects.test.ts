import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as TestClock from "effect/testing/TestClock"
import type { JsonObject } from "../../src/core/json.ts"
import type { Finish, ReplyPart } from "../../src/core/reply.ts"
import { decode } from "../../src/gateway/decode.ts"
import { chat } from "../../src/gateway/dialects/chat/index.ts"
import { messages } from "../../src/gateway/dialects/messages/index.ts"
import { responses } from "../../src/gateway/dialects/responses/index.ts"
import { Relay } from "../../src/gateway/relay.ts"
import { smallest } from "./harness.ts"

const stamp = { id: "1", epochSeconds: 1 }
const finish: Finish = { type: "finish", reason: "tool_calls", usage: {}, provider: "p", model: "m", attempts: [] }

const cases = [
  {
    name: "Chat Completions",
    dialect: chat,
    body: smallest["chat/completions"],
    echo: (reply: { choices: [{ message: JsonObject }] }) => ({ messages: [reply.choices[0].message] }),
    ping: ": keep-alive"
  },
  {
    name: "Responses",
    dialect: responses,
    body: smallest.responses,
    echo: (reply: { output: JsonObject }) => ({ input: reply.output }),
    ping: "event: keepalive"
  },
  {
    name: "Messages",
    dialect: messages,
    body: smallest.messages,
    echo: (reply: { content: JsonObject }) => ({ messages: [{ role: "assistant", content: reply.content }] }),
    ping: "event: ping"
  }
]

const FIELDS = ["messages", "input", "system", "tools", "tool_choice", "thinking", "reasoning", "text", "stop"] as const
const TYPES = [
  "text",
  "image",
  "image_url",
  "file",
  "thinking",
  "tool_use",
  "tool_result",
  "reasoning",
  "namespace",
  "custom",
  "function_call"
] as const

describe.each(cases)("$name", ({ dialect, body, echo, ping }) => {
  const Seal = Schema.Struct({ origin: Schema.String, data: Schema.NonEmptyString })

  it.prop(
    "gets every part of a reply back from the client, with its seal",
    { seal: Seal, thought: Schema.String, text: Schema.NonEmptyString },
    ({ seal, thought, text }) => {
      const parts: Array<ReplyPart> = [
        { type: "reasoning", text: thought, seal },
        { type: "text", text, ...(dialect !== messages && { seal }) },
        { type: "tool-call", id: "a", name: "f", input: { text }, seal },
        { type: "tool-call", id: "b", name: "f", input: {} }
      ]
      const reply = JSON.parse(JSON.stringify(dialect.decode(body, {}).whole({ parts, finish }, stamp)))
      expect(dialect.decode(echo(reply), {}).request.messages).toEqual([{ role: "assistant", parts }])
    }
  )

  it.prop(
    "reads any JSON, or says what is wrong with it",
    {
      field: Schema.Literals(FIELDS),
      type: Schema.Literals(TYPES),
      role: Schema.Literals(["user", "assistant", "tool"]),
      value: Schema.Json
    },
    ({ field, type, role, value }) => {
      const block = { type, [type]: value, source: value, name: value, tools: value, summary: value }
      for (const given of [value, [block], [{ role, content: [block], tool_calls: value, reasoning_details: value }]]) {
        const result = decode(dialect, JSON.stringify({ ...body, [field]: given }), {})
        expect(Result.isSuccess(result) || result.failure.status === 400).toBe(true)
      }
    }
  )

  it.effect("holds its status through four silent minutes, then keeps the connection alive", () =>
    Effect.gen(function* () {
      let written = ""
      const add = (text: string) => void (written += text)
      const relay = new Relay(dialect.decode(body, {}).writer(stamp), {
        send: () => add("whole"),
        open: () => add("200 "),
        write: (text) => Effect.sync(() => add(text)),
        end: add,
        hasLeft: () => false
      })
      const pings = () => written.split(ping).length - 1
      const keeper = yield* Effect.forkChild(relay.keepAlive("asked"))
      yield* TestClock.adjust("239 seconds")
      expect(written).toBe("")
      yield* TestClock.adjust("31 seconds")
      expect([written.slice(0, 4), pings()]).toEqual(["200 ", 3])
      const before = written
      yield* relay.deliver([{ type: "route", provider: "p", model: "m" }])
      yield* TestClock.adjust("15 seconds")
      expect(written).toBe(before)
      yield* TestClock.adjust("15 seconds")
      expect(pings()).toBe(4)
      yield* Fiber.interrupt(keeper)
    })
  )
})
