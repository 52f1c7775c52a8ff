import { describe, expect, it } from "@effect/vitest"
import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Response from "effect/ai/Response"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Stream from "effect/Stream"
import * as TestClock from "effect/testing/TestClock"
import { Locum } from "locum"
import { protocols, Step } from "locum/testing"
import { overlapOf } from "../../src/failover/continuation.ts"
import { ask, hear, rig, until } from "../support/rig.ts"

const midStream = (mid_stream: "fail" | "buffer" | "continue") => ({ config: { fallback: { mid_stream } } })
const cutAfter = (after: string) => Step.cut({ after, paceMs: 5 })
const oneBlock = ["response-metadata", "text-start", "text-delta", "text-end", "finish"]

describe("before the first text", () => {
  it.effect.each([
    ["an error event", Step.failInReply("capacity")],
    ["a cut", Step.cut()],
    ["blank text", Step.answer({ text: ["\n", " "], paceMs: 2 })],
    [
      "a router's excuse",
      Step.answer({ text: ["Connect timeout, ", "please try again later."], usage: { output: 0 }, paceMs: 2 })
    ],
    ["half a tool call", Step.cut({ after: { toolCalls: [{ name: "write", arguments: { path: "/etc/hosts" } }] } })]
  ] as const)("%s moves on unseen, with one start", ([, a]) =>
    Effect.gen(function* () {
      const { types, text, parts } = yield* (yield* rig({ a })).hear
      expect([types, text]).toEqual([oneBlock, "from b"])
      expect(parts[0]).toMatchObject({ modelId: "model-b" })
    })
  )

  it.effect("reasoning that was shown is closed, and the answer names the model that gave it", () =>
    Effect.gen(function* () {
      const a = Step.failInReply("capacity", { after: { reasoning: "Hm" }, paceMs: 20 })
      const { types, parts } = yield* (yield* rig({ a })).hear
      expect(types).toEqual(["reasoning-start", "reasoning-delta", "reasoning-end", ...oneBlock])
      expect([parts[3], Locum.answeredBy(parts)]).toMatchObject([{ modelId: "model-b" }, { model: "model-b" }])
    })
  )

  it.effect("an answer that only begins like a router's excuse is delivered whole", () =>
    Effect.gen(function* () {
      const { hear } = yield* rig({ a: [Step.answer({ text: ["Connect", " the cable."], paceMs: 2 }), "Connect"] })
      expect([(yield* hear).text, (yield* hear).text]).toEqual(["Connect the cable.", "Connect"])
    })
  )

  it.effect("the error for a cut tool call names the tool", () =>
    Effect.gen(function* () {
      const a = Step.cut({ after: { toolCalls: [{ name: "write_file", arguments: { path: "notes.txt" } }] } })
      const { types, error } = yield* (yield* rig({ a }, { config: { fallback_providers: [] } })).hear
      expect(types).toEqual([])
      expect(error).toMatchObject({
        _tag: "TransientError",
        reason: "invalid_reply",
        message: expect.stringMatching(/write_file/)
      })
    })
  )

  it.effect.each(['{"path":"no', ""])("a call that the token limit stopped at %j is not delivered", (half) =>
    Effect.gen(function* () {
      const a = Step.answer({ toolCalls: [{ name: "write", arguments: half }], finish: "length" })
      const { parts } = yield* (yield* rig({ a })).hear
      expect(parts).toMatchObject([{ type: "response-metadata" }, { type: "finish", reason: "length" }])
    })
  )
})

describe("after the first text", () => {
  it.effect.each(protocols)("fail: %s ends in a typed error with the partial output, and is benched", (protocol) =>
    Effect.gen(function* () {
      const first = yield* rig({ a: cutAfter("half an ans") })
      const { model, ...entry } = first.a.entry(protocol)
      const locum = yield* rig({}, { config: { model: { ...entry, default: model } } })
      const { text, types, error } = yield* locum.hear
      expect([text, types.includes("finish")]).toEqual(["half an ans", false])
      expect(error).toMatchObject({ _tag: "PartialOutputError", kind: "transient", partial: [{ text: "half an ans" }] })
      expect([(yield* locum.hear).text, first.a.count]).toEqual(["from b", 1])
    })
  )

  it.effect("buffer: delivers only a whole answer", () =>
    Effect.gen(function* () {
      const { types, text } = yield* (yield* rig({ a: cutAfter("half an ans") }, midStream("buffer"))).hear
      expect([types, text]).toEqual([oneBlock, "from b"])
    })
  )

  it.effect.each([
    ["carries straight on", ["wer is ", "here."]],
    ["repeats the broken word", ["ans", "wer is here."]],
    ["starts over", ["Half", " an", " answer is", " here."]]
  ] as const)("continue: says nothing twice when the next route %s", ([, text]) =>
    Effect.gen(function* () {
      const b = Step.answer({ reasoning: "Hm", text, paceMs: 2 })
      const locum = yield* rig({ a: cutAfter("Half an ans"), b }, midStream("continue"))
      const heard = yield* locum.hear
      expect(heard.text).toBe("Half an answer is here.")
      expect(heard.types.filter((type) => type !== "text-delta")).toEqual(
        oneBlock.filter((type) => type !== "text-delta")
      )
      expect(locum.b.requests[0]?.body.messages).toMatchObject([{}, { content: "Half an ans" }, { role: "user" }])
    })
  )

  it.effect("continue: routes that always say a word and die still end, with all that was said", () =>
    Effect.gen(function* () {
      const locum = yield* rig({ a: cutAfter("One "), b: cutAfter("two ") }, midStream("continue"))
      expect((yield* locum.hear).error).toMatchObject({ _tag: "PartialOutputError", partial: [{ text: "One two " }] })
      expect(locum.counts()).toEqual([1, 1, 0])
    })
  )

  it.each([
    ["Hel", "lo", 0],
    ["a big cat", "cat sat", 3],
    ["a big cat", " cat sat", 4],
    ["concat", "cat sat", 0],
    ["It ends. ", " Next", 1],
    ["第一句话还没有说完整", "句话还没有说完整就断了", 8],
    ["x = (", "(a + b) * c)", 0]
  ])("finds the overlap of %j and %j to be %i", (delivered, next, length) => {
    expect(overlapOf(delivered, next)).toBe(length)
  })
})

describe("time limits", () => {
  /** Moves the clock to just short of a limit and then to it, and gives what the call then does. */
  const expiresAt = Effect.fnUntraced(function* <A, E>(
    seconds: number,
    work: Effect.Effect<A, E>,
    begun: () => boolean
  ) {
    const fiber = yield* Effect.forkChild(work)
    yield* until(begun)
    yield* Effect.promise(() => new Promise((resume) => setTimeout(resume, 60)))
    yield* TestClock.adjust(seconds * 1000 - 1)
    expect(fiber.pollUnsafe()).toBeUndefined()
    yield* TestClock.adjust(1)
    return yield* Fiber.join(fiber)
  })

  it.effect("keep-alives do not count as output, and a timeout is not retried while a route remains", () =>
    Effect.gen(function* () {
      const { hear, a } = yield* rig({ a: Step.stall({ keepAliveMs: 5 }) }, { a: { first_output_timeout_seconds: 20 } })
      expect((yield* expiresAt(20, hear, () => a.count > 0)).text).toBe("from b")
      expect(a.count).toBe(1)
    })
  )

  it.effect("a local server gets 900 s for its first output", () =>
    Effect.gen(function* () {
      const { hear, a } = yield* rig({ a: Step.stall() })
      expect((yield* expiresAt(900, hear, () => a.count > 0)).text).toBe("from b")
    })
  )

  it.effect("a request that does not stream has only the limit on the whole attempt", () =>
    Effect.gen(function* () {
      const { ask, a } = yield* rig({ a: Step.stall({ keepAliveMs: 5 }) })
      expect(yield* expiresAt(1800, ask, () => a.count > 0)).toBe("from b")
    })
  )

  it.effect("the limit between chunks is its own, and reasoning counts as output", () =>
    Effect.gen(function* () {
      const limits = { first_output_timeout_seconds: 5, stale_timeout_seconds: 30 }
      const { within } = yield* rig({ a: Step.stall({ after: { reasoning: "Hm" } }) }, { a: limits })
      const parts: Array<Response.AnyPart> = []
      const heard = Stream.runForEach(LanguageModel.streamText({ prompt: "Hi" }), (part) =>
        Effect.sync(() => parts.push(part))
      )
      yield* expiresAt(30, within(heard), () => parts.length > 0)
      expect(Locum.answeredBy(parts)?.attempts[0]).toMatchObject({
        cause: "timeout",
        detail: expect.stringMatching(/stalled for 30 s/)
      })
    })
  )

  it.effect("a caller's own deadline benches nothing", () =>
    Effect.gen(function* () {
      const locum = yield* rig({ a: [Step.stall(), "from a"] })
      const hurried = locum.within(Effect.timeoutOption(ask, "2 seconds"))
      expect((yield* expiresAt(2, hurried, () => locum.a.count > 0))._tag).toBe("None")
      expect((yield* locum.within(hear)).text).toBe("from a")
    })
  )

  it.live("a slow reader is not mistaken for a stalled provider", () =>
    Effect.gen(function* () {
      const a = Step.answer({ text: [..."abcdef"], paceMs: 5 })
      const { within } = yield* rig({ a }, { a: { stale_timeout_seconds: 1.5 }, live: true })
      const parts = yield* LanguageModel.streamText({ prompt: "Hi" }).pipe(
        Stream.tap(({ type }) => Effect.sleep(type === "text-start" ? 2000 : 0)),
        Stream.runCollect,
        within
      )
      expect(Locum.answeredBy(parts)?.attempts).toMatchObject([{ provider: "a", outcome: "ok" }])
    })
  )
})
