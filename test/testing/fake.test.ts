import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { classify } from "../../src/classify/index.ts"
import { kinds } from "../../src/core/failure.ts"
import {
  arbitraryFault,
  arbitraryProtocol,
  arbitraryScript,
  makeFake,
  protocols,
  startFake,
  Step
} from "../../src/testing/index.ts"
import { fakeFor, send } from "./http.ts"

const chat = "chat_completions"

const textOf = async (response: Promise<Response>): Promise<string> => (await response).text()

const readUntil = async (response: Response, enough: (text: string) => boolean): Promise<string> => {
  let text = ""
  for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += piece
    if (enough(text)) break
  }
  return text
}

describe("a script", () => {
  it("runs in order, repeats its last step, and starts afresh when replaced", async () => {
    const fake = await fakeFor([Step.fail("auth"), Step.fail("not_found")])
    const status = async () => (await send(fake, chat)).status
    expect([await status(), await status(), await status()]).toEqual([401, 404, 404])
    fake.script(["Hello", Step.fail("transient")])
    expect([await status(), await status()]).toEqual([200, 500])
  })

  it("can be a function of the request", async () => {
    const fake = await fakeFor(async ({ model }, index) => `${model} ${index}`)
    expect(await textOf(send(fake, chat, { model: "a" }))).toContain("a 0")
    expect(await textOf(send(fake, "gemini_native", { model: "b" }))).toContain("b 1")
  })

  it("that throws is reported to the caller", async () => {
    const fake = await fakeFor(() => Promise.reject(new Error("a typo")))
    expect(await textOf(send(fake, chat))).toContain("a typo")
  })

  it("must have a step", async () => {
    await expect(startFake([])).rejects.toThrow("at least one step")
  })

  it("loses no step to a rejected request or a model list", async () => {
    const fake = await fakeFor(["first", "second"])
    await send(fake, chat, { body: { unheard_of: 1 } })
    await fetch(`${fake.url}/v1/models`)
    expect(await textOf(send(fake, chat))).toContain("first")
    expect(fake.requests.map(({ rejection }) => rejection)).toEqual([
      "Unknown parameter: 'unheard_of'.",
      undefined,
      undefined
    ])
  })
})

describe("a fake", () => {
  it.each(protocols)("records a %s call", async (protocol) => {
    const fake = await fakeFor()
    await send(fake, protocol, { model: "m:1", stream: true, headers: { "x-trace": "t" } })
    expect(fake.requests).toMatchObject([
      { protocol, model: "m:1", stream: true, key: fake.key, headers: { "x-trace": "t" } }
    ])
  })

  it("only counts when recording is off", async () => {
    const fake = await fakeFor("Hello", { record: false })
    await Promise.all([send(fake, chat), send(fake, chat)])
    expect([fake.count, fake.requests]).toEqual([2, []])
  })

  it("takes any request when it is not strict", async () => {
    expect((await send(await fakeFor("Hello", { strict: false }), chat, { body: { messages: 1 } })).status).toBe(200)
  })

  it("refuses an unknown path, a body that is not JSON, and a call with no Anthropic version", async () => {
    const { url } = await fakeFor()
    expect((await fetch(`${url}/v1/v1`, { method: "POST" })).status).toBe(404)
    expect(await textOf(fetch(`${url}/v1/responses`, { method: "POST", body: "{" }))).toContain("not a JSON object")
    expect(await textOf(fetch(`${url}/v1/messages`, { method: "POST", body: "{}" }))).toContain("header is required")
  })

  it.effect("stops, restarts on its port, and ends with its scope", () =>
    Effect.gen(function* () {
      const answers = (fake: Parameters<typeof send>[0]) =>
        Effect.isSuccess(Effect.tryPromise(() => send(fake, chat, { headers: { connection: "close" } })))
      const closed = yield* Effect.scoped(
        Effect.gen(function* () {
          const fake = yield* makeFake()
          yield* fake.stop
          expect(yield* answers(fake)).toBe(false)
          yield* fake.restart
          expect([yield* answers(fake), fake.count]).toEqual([true, 1])
          return fake
        })
      )
      expect(yield* answers(closed)).toBe(false)
    })
  )

  it("drops a waiting caller when it is disposed of", async () => {
    const fake = await startFake(Step.answer({ text: "Late", delayMs: 60_000 }))
    const refused = expect(send(fake, chat)).rejects.toThrow("fetch failed")
    await expect.poll(() => fake.count).toBe(1)
    await fake[Symbol.asyncDispose]()
    await refused
  })
})

describe("a failure", () => {
  const classified = async (response: Response) =>
    classify({
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response.text(),
      now: 0
    })

  it.each(protocols)("in %s is classified as the kind it was scripted as", async (protocol) => {
    const fake = await fakeFor([...kinds.map((kind) => Step.fail(kind)), Step.fail("rate_limit", { retryAfter: 7 })])
    for (const kind of kinds) expect((await classified(await send(fake, protocol))).kind).toBe(kind)
    expect((await classified(await send(fake, protocol))).resetSeconds).toBe(7)
  })

  it.each(protocols)("in %s can hide in a 200, with a message that echoes the key", async (protocol) => {
    const fake = await fakeFor(Step.failInReply("auth", { message: "Nope", echoKey: true }))
    for (const stream of [false, true]) {
      const response = await send(fake, protocol, { stream })
      expect([response.status, await response.text()]).toEqual([
        200,
        expect.stringContaining(`Nope (key: ${fake.key})`)
      ])
    }
  })
})

describe("an unfinished reply", () => {
  const endings = /\[DONE]|response\.completed|message_stop|finishReason|messageStop/

  it.each(protocols)("in %s closes cleanly after its text, or inside a call's arguments", async (protocol) => {
    const toolCalls = [{ name: "f", arguments: { first: "-".repeat(400), last: "unsent" } }]
    const fake = await fakeFor(["Hello", Step.cut({ after: "Hel" }), Step.cut({ after: { toolCalls } })])
    const next = () => textOf(send(fake, protocol, { stream: true }))
    const [whole, inText, inCall] = [await next(), await next(), await next()]
    expect([whole, inText, inCall].map((text) => endings.test(text))).toEqual([true, false, false])
    expect([inText.includes("Hel"), inCall.includes("first"), inCall.includes("unsent")]).toEqual([true, true, false])
  })

  it("resets the socket, after its text or before any byte", async () => {
    const fake = await fakeFor([Step.cut({ by: "reset", after: "Hel" }), Step.cut({ by: "reset" })])
    await expect(textOf(send(fake, chat, { stream: true }))).rejects.toThrow("terminated")
    await expect(send(fake, chat)).rejects.toMatchObject({ cause: { code: "ECONNRESET" } })
  })

  it("is half of its JSON when not streamed", async () => {
    await expect((await send(await fakeFor(Step.cut()), chat)).json()).rejects.toBeInstanceOf(SyntaxError)
  })

  it("stalls with keep-alives until the caller leaves", async () => {
    const fake = await fakeFor(Step.stall({ after: "Hel", keepAliveMs: 1 }))
    const response = await send(fake, chat, { stream: true })
    expect(fake.requests[0]?.closed).toBe(false)
    expect(await readUntil(response, (text) => text.split(": keep-alive").length > 3)).toMatch(/Hel.*keep-alive/s)
    await expect.poll(() => fake.requests[0]?.closed).toBe(true)
  })

  it("stalls before its headers", async () => {
    const fake = await fakeFor(Step.stall())
    await expect(send(fake, chat, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({ name: "TimeoutError" })
  })

  it("holds back paced chunks", async () => {
    const fake = await fakeFor(Step.answer({ text: "Late", paceMs: 60_000 }))
    expect(
      await readUntil(await send(fake, chat, { stream: true }), (text) => text.includes("assistant"))
    ).not.toContain("Late")
  })
})

it("sends a raw reply as it is", async () => {
  const raw = { status: 502, headers: { "content-type": "text/html" }, body: ["<h1>", "Bad gateway"], paceMs: 1 }
  const fake = await fakeFor([Step.raw(raw), Step.raw({ body: { a: 1 } })])
  const page = await send(fake, chat)
  expect([page.status, page.headers.get("content-type"), await page.text()]).toEqual([
    502,
    "text/html",
    "<h1>Bad gateway"
  ])
  expect(await (await send(fake, chat)).json()).toEqual({ a: 1 })
})

describe("generators", () => {
  it.effect.prop(
    "make scripts that every protocol can play",
    [arbitraryProtocol(), arbitraryScript()],
    ([protocol, script]) =>
      Effect.gen(function* () {
        const fake = yield* makeFake(script)
        for (const step of script) {
          const text = yield* Effect.promise(() => textOf(send(fake, protocol, { stream: true })).catch(() => "reset"))
          expect(text).not.toContain("The fake provider failed")
          expect(text === "reset").toBe(step.type === "cut" && step.by === "reset")
        }
      }),
    { arbitrary: { runs: 25, seed: 1 } }
  )

  it.prop(
    "keep to the kinds asked for, and to the start of a reply",
    [arbitraryFault({ kinds: ["auth"], midStream: false })],
    ([fault]) => {
      expect(fault).toMatchObject({ kind: "auth" })
      expect("after" in fault && fault.after).toBeFalsy()
    },
    { arbitrary: { seed: 1 } }
  )
})
