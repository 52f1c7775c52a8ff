import { describe, expect, it } from "@effect/vitest"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/testing/TestClock"
import { Locum } from "locum"
import { Step } from "locum/testing"
import { call, rig, until } from "../support/rig.ts"

const threeRoutes = { fallback_providers: ["b:model-b", "c:model-c"] }
const sum = (values: ReadonlyArray<number>) => values.reduce((total, value) => total + value, 0)

describe("each kind of failure", () => {
  it.effect.each([
    ["capacity", Step.fail("capacity"), 1],
    ["a throttle with a reset", Step.fail("rate_limit", { retryAfter: 3600 }), 1],
    ["a throttle with none", Step.fail("rate_limit"), 3],
    ["auth", Step.fail("auth"), 1],
    ["not_found", Step.fail("not_found"), 1],
    ["transient", Step.fail("transient"), 3],
    ["an outage with a reset", Step.fail("transient", { retryAfter: 600 }), 1],
    ["an empty reply", Step.empty(), 3],
    ["a cut reply", Step.cut({ after: "Hal" }), 3],
    ["an error inside a 200", Step.failInReply("transient"), 3],
    ["a web page", Step.raw({ headers: { "content-type": "text/html" }, body: "<html>Sign in</html>" }), 3],
    ["a router's excuse", Step.answer({ text: "Connect timeout, please try again later.", usage: { output: 0 } }), 3]
  ] as const)("moves on and stays away after %s", ([, step, hits]) =>
    Effect.gen(function* () {
      const { ask, counts } = yield* rig({ a: step })
      expect([yield* ask, yield* ask]).toEqual(["from b", "from b"])
      expect(counts()).toEqual([hits, 2, 0])
    })
  )

  it.effect.each(["bad_request", "content_policy", "context_overflow"] as const)(
    "fails at once and benches nothing after %s",
    (kind) =>
      Effect.gen(function* () {
        const { ask, failure, counts } = yield* rig({ a: [Step.fail(kind), "from a"] })
        expect((yield* failure).kind).toBe(kind)
        expect(yield* ask).toBe("from a")
        expect(counts()).toEqual([2, 0, 0])
      })
  )

  it.effect("goes on past a fallback that rejects the request, but not one that refuses its content", () =>
    Effect.gen(function* () {
      const b = [Step.fail("bad_request"), Step.fail("content_policy")]
      const { ask, failure, counts } = yield* rig({ a: Step.fail("capacity"), b }, { config: threeRoutes })
      expect(yield* ask).toBe("from c")
      yield* failure
      expect(counts()).toEqual([1, 2, 1])
    })
  )

  it.effect("takes an overflow only to a route known to have a larger window", () =>
    Effect.gen(function* () {
      const windows = { a: { context_length: 8000 }, b: { context_length: 8000 }, c: { context_length: 200_000 } }
      const { within, counts } = yield* rig({ a: Step.fail("context_overflow") }, { config: threeRoutes, ...windows })
      expect(Locum.answeredBy(yield* within(call))?.attempts).toMatchObject([
        { outcome: "context_overflow" },
        { outcome: "skipped", detail: expect.stringContaining("context_length") },
        { outcome: "ok" }
      ])
      expect(counts()).toEqual([1, 0, 1])
    })
  )

  it.effect("treats a refusal as a final answer that shows why", () =>
    Effect.gen(function* () {
      const refusal = Step.refuse({ category: "cyber", explanation: "It could do harm." })
      const { within, counts, events } = yield* rig({ a: refusal }, { a: { api_mode: "anthropic_messages" } })
      const reply = yield* within(call)
      expect(reply.finishReason).toBe("content-filter")
      expect(reply.text).toMatch(/refusal.*cyber.*It could do harm/)
      expect(events).toMatchObject([{ _tag: "Refused", reason: expect.stringContaining("cyber") }])
      yield* within(call)
      expect(counts()).toEqual([2, 0, 0])
    })
  )

  it.effect("accepts an empty reply that ran out of tokens, or follows a tool's result", () =>
    Effect.gen(function* () {
      const { within, counts } = yield* rig({ a: [Step.answer({ finish: "length" }), Step.empty()] })
      expect((yield* within(call)).finishReason).toBe("length")
      const afterTool = LanguageModel.generateText({
        prompt: [
          { role: "user", content: "Send it" },
          { role: "assistant", content: [{ type: "tool-call", id: "c1", name: "send", params: {} }] },
          { role: "tool", content: [{ type: "tool-result", id: "c1", name: "send", result: "ok", isFailure: false }] }
        ]
      })
      expect((yield* within(afterTool)).finishReason).toBe("stop")
      expect(counts()).toEqual([2, 0, 0])
    })
  )
})

describe("retries", () => {
  it.effect("retries a blank reply after a pause, before any fallback", () =>
    Effect.gen(function* () {
      const { ask, waits } = yield* rig({ a: [Step.answer(" \n"), "from a"] })
      expect(yield* ask).toBe("from a")
      expect(waits()).toHaveLength(1)
    })
  )

  it.effect.each([2, 3, 12])("waits under a second in all over %i attempts while a route remains", (attempts) =>
    Effect.gen(function* () {
      const config = { agent: { api_max_retries: attempts } }
      const { ask, counts, waits } = yield* rig({ a: Step.fail("transient") }, { config })
      yield* ask
      expect(counts()).toEqual([attempts, 1, 0])
      expect(sum(waits())).toBeLessThan(1)
    })
  )

  it.effect("waits for a near reset instead of switching, when asked to", () =>
    Effect.gen(function* () {
      const a = [Step.fail("rate_limit", { retryAfter: 90 }), "from a", Step.fail("rate_limit", { retryAfter: 120 })]
      const { ask, waits } = yield* rig({ a }, { config: { fallback: { min_switch_reset_seconds: 120 } } })
      expect([yield* ask, yield* ask]).toEqual(["from a", "from b"])
      expect(waits()).toEqual([90])
    })
  )

  it.effect("does not keep a task waiting for a near reset that is past its own timeout", () =>
    Effect.gen(function* () {
      const config = { fallback: { min_switch_reset_seconds: 120 }, auxiliary: { title: { timeout: 10 } } }
      const { within, waits } = yield* rig({ a: Step.fail("rate_limit", { retryAfter: 90 }) }, { config })
      const { text } = yield* within(Effect.provide(call, Locum.task("title")))
      expect([text, waits()]).toEqual(["from b", []])
    })
  )

  it.effect("sends the request again without reasoning when its signature is refused", () =>
    Effect.gen(function* () {
      const stale = Step.fail("bad_request", {
        message: "messages.1.content.0: Invalid `signature` in `thinking` block"
      })
      const { ask, failure, a } = yield* rig({ a: [stale, "from a", stale] })
      expect(yield* ask).toBe("from a")
      expect((yield* failure).kind).toBe("bad_request")
      expect(a.count).toBe(4)
    })
  )
})

describe("with no route left", () => {
  const limited = (retryAfter: number) => Step.fail("rate_limit", { retryAfter })

  it.effect("waits for whichever stated reset comes first", () =>
    Effect.gen(function* () {
      const { ask, waits } = yield* rig({ a: limited(50), b: [limited(20), "from b"] })
      expect(yield* ask).toBe("from b")
      expect(waits()).toEqual([20])
    })
  )

  it.effect("waits no longer than max_wait_seconds in all", () =>
    Effect.gen(function* () {
      const { failure, waits } = yield* rig({ a: limited(40), b: Step.fail("auth") })
      expect(yield* failure).toMatchObject({ _tag: "RateLimitError", retryAt: new Date(60_000) })
      expect(waits()).toEqual([40])
    })
  )

  it.effect("stops at the attempt limit when every reset is immediate", () =>
    Effect.gen(function* () {
      const { failure, counts } = yield* rig({ a: limited(0), b: limited(0) })
      yield* failure
      expect(counts()).toEqual([3, 3, 0])
    })
  )

  it.effect("fails at once for a far reset, apart from one trial a minute", () =>
    Effect.gen(function* () {
      const { ask, failure, a, waits } = yield* rig({ a: limited(86_400) }, { config: { fallback_providers: [] } })
      yield* failure
      expect(yield* failure).toMatchObject({ kind: "rate_limit", retryAt: new Date(86_400_000) })
      expect(a.count).toBe(1)
      yield* TestClock.adjust("61 seconds")
      yield* Effect.all([failure, failure, failure], { concurrency: "unbounded" })
      expect(a.count).toBe(2)
      a.script("topped up")
      yield* TestClock.adjust("61 seconds")
      expect([yield* ask, yield* ask]).toEqual(["topped up", "topped up"])
      expect(waits()).toEqual([])
    })
  )

  it.effect("tries a guessed bench anyway, but never a stated one", () =>
    Effect.gen(function* () {
      const { ask, failure, counts } = yield* rig({ a: limited(3600), b: [Step.fail("capacity"), "from b"] })
      yield* failure
      expect(yield* ask).toBe("from b")
      expect(counts()).toEqual([1, 2, 0])
    })
  )

  it.effect("leads with the primary's failure, lists every attempt, and holds no HTML", () =>
    Effect.gen(function* () {
      const page = Step.raw({
        status: 502,
        body: `<html><title>502 Bad Gateway</title>${"<p>x</p>".repeat(5000)}</html>`
      })
      const { failure } = yield* rig({ a: Step.fail("capacity", { message: "Insufficient credits" }), b: page })
      const error = yield* failure
      expect(error._tag).toBe("CapacityError")
      expect(error.message).toMatch(
        /^a:model-a .*Insufficient credits\nThen b:model-b [^<]{1,200}\nEarliest retry in 15 s/
      )
      expect(error.attempts.map(({ outcome }) => outcome)).toEqual(["capacity", "transient", "transient", "transient"])
      expect(error.attempts[1]).toMatchObject({ status: 502, endpoint: expect.any(String), millis: expect.any(Number) })
    })
  )
})

describe("the whole chain", () => {
  it.effect("reaches a healthy route past a benched, a denied and a keyless one, and accounts for each", () =>
    Effect.gen(function* () {
      const fallback_providers = ["b:model-b", "anthropic:claude-haiku-4-5", "c:model-c"]
      const scripts = { a: Step.fail("capacity"), b: ["from b", Step.fail("auth")] }
      const { within, ask } = yield* rig(scripts, { config: { fallback_providers } })
      yield* ask
      const { provider, attempts } = Locum.answeredBy(yield* within(call)) ?? {}
      expect(provider).toBe("c")
      expect(attempts?.map(({ outcome }) => outcome)).toEqual(["skipped", "auth", "skipped", "ok"])
      expect(attempts?.[2]?.detail).toContain("ANTHROPIC_API_KEY")
    })
  )

  it.effect("skips a route that cannot see, rather than drop the image", () =>
    Effect.gen(function* () {
      const { within, counts } = yield* rig({}, { a: { vision: false } })
      const image = { type: "file", mediaType: "image/png", data: "https://images.example/cat.png" } as const
      const reply = yield* within(LanguageModel.generateText({ prompt: [{ role: "user", content: [image] }] }))
      expect(Locum.answeredBy(reply)?.attempts[0]).toMatchObject({
        outcome: "skipped",
        detail: expect.stringMatching(/image|vision/)
      })
      expect(counts()).toEqual([0, 1, 0])
    })
  )

  it.effect("still tries another model on the same key after one model's trouble, but not after the account's", () =>
    Effect.gen(function* () {
      const config = { fallback_providers: ["a:sibling", "b:model-b"] }
      for (const [kind, answer] of [
        ["rate_limit", "from sibling"],
        ["transient", "from sibling"],
        ["not_found", "from sibling"],
        ["auth", "from b"],
        ["capacity", "from b"]
      ] as const) {
        const { ask } = yield* rig(
          { a: ({ model }) => (model === "sibling" ? "from sibling" : Step.fail(kind)) },
          { config }
        )
        expect([kind, yield* ask]).toEqual([kind, answer])
      }
    })
  )

  it.effect("announces the switch once, and the return", () =>
    Effect.gen(function* () {
      const { ask, events } = yield* rig({ a: [Step.fail("rate_limit", { retryAfter: 30 }), "from a"] })
      yield* Effect.all([ask, ask, ask])
      yield* TestClock.adjust("30 seconds")
      expect([yield* ask, yield* ask]).toEqual(["from a", "from a"])
      expect(events).toMatchObject([
        { _tag: "Switched", from: { provider: "a" }, to: { provider: "b" }, kind: "rate_limit", retryInSeconds: 30 },
        { _tag: "Returned", route: { provider: "a", model: "model-a" } }
      ])
    })
  )
})

describe("interruption", () => {
  it.effect("closes the connection, starts nothing and benches nothing", () =>
    Effect.gen(function* () {
      const { ask, hear, a, counts } = yield* rig({ a: [Step.stall(), Step.stall({ after: "Hel" }), "from a"] })
      for (const [index, work] of [Effect.asVoid(ask), Effect.asVoid(hear)].entries()) {
        const fiber = yield* Effect.forkChild(work)
        yield* until(() => a.count > index)
        yield* Fiber.interrupt(fiber)
        yield* until(() => a.requests[index]?.closed === true)
      }
      expect(yield* ask).toBe("from a")
      expect(counts()).toEqual([3, 0, 0])
    })
  )

  it.effect("during a wait starts nothing more", () =>
    Effect.gen(function* () {
      const { ask, counts, waits } = yield* rig({ a: Step.fail("transient") }, { live: true })
      const fiber = yield* Effect.forkChild(ask)
      yield* until(() => waits().length > 0)
      yield* Fiber.interrupt(fiber)
      yield* TestClock.adjust("1 hour")
      expect(counts()).toEqual([1, 0, 0])
    })
  )
})
