import { afterAll, describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { classify } from "locum/classify"
import { type Protocol, protocols, startFake, Step } from "locum/testing"
import { maxEventSize } from "../../src/protocols/reading/events.ts"
import { hello, readStream, readWhole, render, weather } from "./wire.ts"

const fake = await startFake()
afterAll(fake.close)

/** The bytes with which a fake plays a step. */
const record = async (protocol: Protocol, step: Step, stream: boolean): Promise<Buffer> => {
  fake.script(step)
  const { base_url: baseUrl, model } = fake.entry(protocol)
  const { url, headers, text } = render(
    protocol,
    { ...hello, tools: [weather] },
    { baseUrl, model, stream, effort: "low" }
  )
  const response = await fetch(url, {
    method: "POST",
    headers: { ...headers, authorization: "Bearer key", "content-type": "application/json" },
    body: text
  })
  return Buffer.from(await response.arrayBuffer())
}

const read = async (protocol: Protocol, step: Step, stream: boolean) => {
  const bytes = await record(protocol, step, stream)
  return stream ? readStream(protocol, bytes) : readWhole(protocol, JSON.parse(bytes.toString()))
}

const toolCalls = [{ name: "weather", arguments: { city: "北京 🙂" } }, { name: "weather" }]
const full = Step.answer({
  reasoning: ["考え", "中"],
  text: ["你好", " 🙂\r\n"],
  toolCalls,
  usage: { input: 30, output: 12, cacheRead: 20 }
})

const byteByByte = (bytes: Uint8Array) => Array.from(bytes, (byte) => Uint8Array.of(byte))

const awkwardText = Schema.Literals([
  "é",
  "北京",
  "🙂",
  "\n\n",
  "\r",
  "\u2028",
  "\ufeff",
  "\0",
  '"',
  "\\",
  "data: [DONE]",
  '{"error":{"message":"No"}}'
])

describe.each(protocols)("%s", (protocol) => {
  describe.each([true, false])("streamed: %s", (stream) => {
    it("gives text, calls and usage", async () => {
      const { parts, text, ending } = await read(protocol, full, stream)
      expect(text).toBe("你好 🙂\r\n")
      expect(parts.flatMap((part) => (part.type === "tool-call" ? [part.input] : []))).toEqual([
        { city: "北京 🙂" },
        {}
      ])
      expect(ending).toMatchObject({ reason: "tool_calls", usage: { input: 30, output: 12, cacheRead: 20 } })
    })

    it("ends a refusal as one, and a spent cap as length", async () => {
      expect((await read(protocol, Step.refuse(), stream)).ending?.reason).toBe("content_filter")
      expect((await read(protocol, Step.answer({ finish: "length" }), stream)).ending?.reason).toBe("length")
    })

    it("hands an error inside a 200 to the classifier", async () => {
      const { failure } = await read(protocol, Step.failInReply("rate_limit", { message: "Slow down" }), stream)
      expect(failure).toContain("Slow down")
    })
  })

  it("reads the same wherever the bytes are split", async () => {
    const bytes = await record(protocol, full, true)
    const whole = JSON.stringify(readStream(protocol, bytes))
    expect(JSON.stringify(readStream(protocol, ...byteByByte(bytes)))).toBe(whole)
    for (let at = 0; at <= bytes.length; at++) {
      expect(JSON.stringify(readStream(protocol, bytes.subarray(0, at), bytes.subarray(at)))).toBe(whole)
    }
  })

  it.live.prop(
    "gives back any text and arguments, under any line ending, byte by byte",
    [Schema.Array(awkwardText), awkwardText, Schema.Literals(["\n", "\r\n", "\r"])],
    ([pieces, city, lineEnd]) =>
      Effect.promise(async () => {
        const step = Step.answer({ text: ["a", ...pieces], toolCalls: [{ name: "weather", arguments: { city } }] })
        const played = await record(protocol, step, true)
        const bytes =
          protocol === "bedrock_converse" ? played : Buffer.from(`\ufeff: hi\n\n${played}`.replace(/\r?\n/g, lineEnd))
        const { text, parts, ending } = readStream(protocol, ...byteByByte(bytes))
        expect(text).toBe(`a${pieces.join("")}`)
        expect(parts.at(-1)).toMatchObject({ type: "tool-call", input: { city } })
        expect(ending?.reason).toBe("tool_calls")
      }),
    { arbitrary: { seed: 1, runs: 25 } }
  )

  it("finds a failure's reset wherever the bytes are split", async () => {
    const bytes = await record(protocol, Step.failInReply("rate_limit", { message: "请在 1分钟30.5秒后重试" }), true)
    for (let at = 0; at <= bytes.length; at++) {
      const { failure = "" } = readStream(protocol, bytes.subarray(0, at), bytes.subarray(at))
      expect(classify({ status: 200, body: failure, now: 0 }).resetSeconds).toBe(90.5)
    }
  })

  it("never passes off a stream that is cut at any byte as whole", async () => {
    const bytes = await record(protocol, full, true)
    const whole = JSON.stringify(readStream(protocol, bytes).parts)
    for (let at = 0; at < bytes.length; at++) {
      const { parts, ending } = readStream(protocol, bytes.subarray(0, at))
      if (ending !== undefined) expect(JSON.stringify(parts)).toBe(whole)
      const [first] = parts.filter((part) => part.type === "tool-call")
      if (first !== undefined) expect(first.input).toEqual({ city: "北京 🙂" })
    }
  })

  it("refuses an event past the limit", () => {
    const opening = protocol === "bedrock_converse" ? Uint8Array.of(0x7f, 0, 0, 0) : `data: ${"x".repeat(maxEventSize)}`
    expect(readStream(protocol, opening).failure).toMatch(/over the limit of 32 MiB/)
  })

  it.live.prop(
    "lets no value of a wrong type through",
    [Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 80 })), Schema.Json, Schema.Boolean],
    ([position, junk, streamed]) =>
      Effect.promise(async () => {
        const stream = streamed && protocol !== "bedrock_converse"
        const original = (await record(protocol, full, stream)).toString()
        const spoil = (json: string) => {
          let seen = 0
          return JSON.stringify(JSON.parse(json), (key, value) =>
            key !== "" && seen++ % 23 === position % 23 ? junk : value
          )
        }
        const { parts, ending, failure } = stream
          ? readStream(protocol, original.replace(/(?<=^data: )\{.*\}/gm, spoil))
          : readWhole(protocol, JSON.parse(spoil(original)))
        expect(failure ?? "").not.toMatch(/TypeError/)
        for (const count of Object.values(ending?.usage ?? {})) expect(["number", "undefined"]).toContain(typeof count)
        for (const part of parts) {
          if (part.type === "tool-call") expect([typeof part.id, typeof part.name]).toEqual(["string", "string"])
          else if (part.type !== "opaque" && typeof junk !== "string") expect(part.text).toMatch(/^[考え中你好🙂\s]*$/u)
        }
      }),
    { arbitrary: { seed: 1, runs: 60 } }
  )
})
