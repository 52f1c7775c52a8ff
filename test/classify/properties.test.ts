import { describe, expect, it } from "@effect/vitest"
import * as Schema from "effect/Schema"
import { classify, classifyError, type Failure } from "locum/classify"
import { kinds } from "../../src/core/failure.ts"
import { errorBody, failureOf, now, samples } from "./replies.ts"

const seeded = { arbitrary: { seed: 1, runs: 300 } }
const between = (minimum: number, maximum: number) => Schema.Int.check(Schema.isBetween({ minimum, maximum }))

const expectWellFormed = ({ kind, message, resetSeconds = 0, cause }: Failure): void => {
  expect(kinds).toContain(kind)
  expect(message).toMatch(/^[^\p{Cc}\p{Cs}]+$/u)
  expect(message.length).toBeLessThanOrEqual(1000)
  expect(Number.isFinite(resetSeconds) && resetSeconds >= 0).toBe(true)
  expect(cause !== undefined).toBe(kind === "transient")
}

const fragments = Schema.Literals(
  `{|}|[|"|'|\\|:|\n\n|data: |<html>|<script|\ud800| |"message":|"retry-after":|try again in |resets at |2030-13-45|5|h|utc`
    .split("|")
    .concat("9".repeat(400))
)

const envelopes: ReadonlyArray<(message: string) => string> = [
  (message) => message,
  (message) => JSON.stringify(message),
  (message) => JSON.stringify({ error: message }),
  (message) => JSON.stringify({ detail: message }),
  (message) => `[${errorBody(message)}]`,
  (message) => `{"error":${errorBody(message)}}`,
  (message) => errorBody(message).slice(0, -3),
  (message) => `: hello\n\nevent: error\ndata: ${errorBody(message)}\n\n`,
  (message) => errorBody("Failed", { metadata: { raw: errorBody(message) } }),
  (message) => errorBody("Failed", { metadata: { raw: { message } } }),
  (message) => errorBody(`Relay - {'error': {'message': '${message}', 'param': None}}`)
]

describe("classify", () => {
  it.prop(
    "gives a well-formed failure for any input",
    [Schema.Number, Schema.Number, Schema.Array(Schema.Union([fragments, Schema.String])), Schema.String],
    ([status, time, parts, header]) => {
      expectWellFormed(classify({ status, now: time, body: parts.join(""), headers: { "retry-after": header } }))
      expectWellFormed(classify({ status: 429, now: time, body: parts.join("") }))
    },
    seeded
  )

  it.prop(
    "gives a well-formed failure for any JSON, sent or thrown",
    [Schema.Json],
    ([json]) => {
      expectWellFormed(failureOf(200, JSON.stringify(json)))
      expectWellFormed(classifyError(json))
      expectWellFormed(classifyError({ status: 400, error: json, headers: json }))
    },
    seeded
  )

  it("is not swayed by the envelope", () => {
    for (const [kind, status, message] of samples) {
      for (const wrap of envelopes) expect(failureOf(status, wrap(message)).kind, wrap(message)).toBe(kind)
    }
  })

  it.prop(
    "is not swayed by letter case or padding",
    [between(0, samples.length - 1), between(0, 2 ** 30), between(0, 1000)],
    ([index, mask, width]) => {
      const [kind, status, message] = samples[index] ?? ["", 0, ""]
      const mixed = Array.from(message, (letter, at) =>
        (mask >> (at % 30)) & 1 ? letter.toUpperCase() : letter.toLowerCase()
      )
      const pad = " \n".repeat(width)
      const body = JSON.stringify({ id: "x".repeat(width * 500), error: { message: pad + mixed.join("") + pad } })
      expect(failureOf(status, pad + body + pad).kind).toBe(kind)
    },
    seeded
  )

  it.prop(
    "reads back any wait, in every form",
    [between(1, 30 * 86_400)],
    ([seconds]) => {
      const then = new Date(now + seconds * 1000)
      const compact = `${Math.floor(seconds / 3600)}h${Math.floor(seconds / 60) % 60}m${seconds % 60}s`
      const values = [`${seconds}`, compact, then.toISOString(), then.toUTCString(), `${then.getTime()}`]
      const phrases = [`retry in ${compact}.`, `retry in ${seconds * 1000}ms`, `resets at ${then.toISOString()}`]
      for (const value of values)
        expect(failureOf(429, "", { headers: { "retry-after": value } }).resetSeconds).toBe(seconds)
      for (const phrase of phrases) expect(failureOf(429, phrase).resetSeconds).toBe(seconds)
    },
    seeded
  )

  // Quadratic work on any of these would outlast the test's time limit many times over.
  it.each([
    "[",
    '{"error":',
    '{"message":"',
    "'a':'",
    "<",
    "<script",
    "\\",
    " x",
    "1",
    "1s",
    "data:\n\n",
    "not have for model "
  ])("survives megabytes of %j", (unit) => {
    for (const length of [200_000, 4_000_000]) {
      const run = unit.repeat(length / unit.length)
      for (const body of [run, `<html>${run}`, errorBody(run)]) expectWellFormed(failureOf(400, body))
    }
  })

  it("survives nesting as deep as it will parse", () => {
    expectWellFormed(failureOf(400, "[".repeat(100_000) + "]".repeat(100_000)))
  })

  it("reads only the two ends of a long body", () => {
    const filler = `"pad":"${"x".repeat(300_000)}"`
    const error = '"message":"Insufficient balance"'
    expect(failureOf(400, `{${error},${filler}}`).kind).toBe("capacity")
    expect(failureOf(400, `{${filler},${error}}`).kind).toBe("capacity")
    expect(failureOf(400, `{${filler},${error},${filler}}`).kind).toBe("bad_request")
  })
})
