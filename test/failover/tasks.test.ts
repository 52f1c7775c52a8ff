import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/testing/TestClock"
import { describeEvent, Locum, type LocumConfig } from "locum"
import { type FakeRequest, makeFake, type Script, Step } from "locum/testing"
import { ask, failure, rig, type RigOptions, until } from "../support/rig.ts"

const broke = Step.fail("capacity")
const title = Locum.task("title")

describe("a task that names its provider", () => {
  /** `c` serves the task, `b` is its chain, and `a` is the main model. */
  const explicit = Effect.fnUntraced(function* (scripts: { a?: Script; b?: Script; c?: Script }, options?: RigOptions) {
    const task = { provider: "c", model: "model-c", timeout: 5, fallback_chain: [{ provider: "b" }] }
    const locum = yield* rig(scripts, { ...options, config: { auxiliary: { title: task }, ...options?.config } })
    return {
      ...locum,
      task: locum.within(Effect.provide(ask, title)),
      taskFailure: locum.within(Effect.provide(failure, title))
    }
  })

  it.effect("goes to its chain and then the main model when out of capacity", () =>
    Effect.gen(function* () {
      const { task } = yield* explicit({ c: broke, b: ["from b", broke] })
      expect([yield* task, yield* task]).toEqual(["from b", "from a"])
    })
  )

  it.effect("warns and gives the original error when all are spent", () =>
    Effect.gen(function* () {
      const { taskFailure, events } = yield* explicit({ c: broke, b: Step.fail("auth"), a: Step.fail("not_found") })
      expect((yield* taskFailure)._tag).toBe("CapacityError")
      expect(events.map(describeEvent).at(-1)).toMatch(/^Auxiliary title: .* all fallbacks exhausted$/)
    })
  )

  it.effect("moves on when it cannot connect", () =>
    Effect.gen(function* () {
      const { task, c } = yield* explicit({})
      yield* c.stop
      expect([yield* task, yield* task]).toEqual(["from b", "from b"])
    })
  )

  it.effect("moves on at its own deadline, which benches nothing", () =>
    Effect.gen(function* () {
      const { task, c } = yield* explicit({ c: [Step.stall(), "from c"] })
      const slow = yield* Effect.forkChild(task)
      yield* until(() => c.count === 1)
      yield* TestClock.adjust("5 seconds")
      expect([yield* Fiber.join(slow), yield* task]).toEqual(["from b", "from c"])
    })
  )

  it.effect("takes a 401 to its chain only", () =>
    Effect.gen(function* () {
      const { task, taskFailure, a } = yield* explicit({ c: Step.fail("auth"), b: ["from b", broke] })
      expect([yield* task, (yield* taskFailure).kind, a.count]).toEqual(["from b", "auth", 0])
    })
  )

  it.effect("with no credential, skips entries of the same provider", () =>
    Effect.gen(function* () {
      const fallback_chain = [{ provider: "c", model: "other", api_key: "another-key" }, { provider: "b" }]
      const config = { auxiliary: { title: { provider: "c", fallback_chain } } }
      const { task, counts } = yield* explicit({}, { config, c: { api_key: undefined, key_env: "UNSET" } })
      expect([yield* task, counts()]).toEqual(["from b", [0, 1, 0]])
    })
  )

  it.effect.each([
    ["rate_limit", Step.fail("rate_limit", { retryAfter: 600 })],
    ["transient", Step.fail("transient")],
    ["not_found", Step.fail("not_found")]
  ] as const)("goes nowhere for %s, nor for its bench", ([kind, c]) =>
    Effect.gen(function* () {
      const { taskFailure, a, b, events } = yield* explicit({ c })
      expect([(yield* taskFailure).kind, (yield* taskFailure).kind, a.count, b.count]).toEqual([kind, kind, 0, 0])
      expect(events.filter(({ _tag }) => _tag !== "Waiting")).toEqual([])
    })
  )
})

describe("a task on auto", () => {
  it.effect("goes to its chain, then the main chain's fallbacks, then is skipped with a warning", () =>
    Effect.gen(function* () {
      const config = { auxiliary: { title: { fallback_chain: [{ provider: "c" }] } } }
      const scripts = { a: Step.fail("rate_limit"), c: ["from c", broke], b: ["from b", broke] }
      const { within, events } = yield* rig(scripts, { config })
      const [first, second, error] = yield* within(Effect.provide(Effect.all([ask, ask, failure]), title))
      expect([first, second]).toEqual(["from c", "from b"])
      expect(error).toMatchObject({ _tag: "TaskSkippedError", task: "title", kind: "rate_limit" })
      expect(events.at(-1)?._tag).toBe("Exhausted")
    })
  )

  it.effect("never reaches a provider that the config does not name", () =>
    Effect.gen(function* () {
      const spare = yield* makeFake("from spare")
      const env = { DEEPSEEK_API_KEY: "spare-key", DEEPSEEK_BASE_URL: spare.url }
      const { within } = yield* rig({ a: broke, b: broke }, { env })
      expect([(yield* within(Effect.provide(failure, title)))._tag, spare.count]).toEqual(["TaskSkippedError", 0])
    })
  )

  it.effect("with no provider chosen, discovers the next after any failure", () =>
    Effect.gen(function* () {
      const [zai, kimi] = [yield* makeFake(Step.fail("bad_request")), yield* makeFake("from kimi", { strict: false })]
      const env = { GLM_API_KEY: "glm-key", GLM_BASE_URL: zai.url, KIMI_API_KEY: "kimi-key", KIMI_BASE_URL: kimi.url }
      const layer = Locum.layer({ config: {}, env, onEvent: () => Effect.void })
      expect([yield* ask.pipe(Effect.provide(title), Effect.provide(layer)), zai.count]).toEqual(["from kimi", 1])
    })
  )

  it.effect("does not move the conversation by being slow", () =>
    Effect.gen(function* () {
      const locum = yield* rig({ a: [Step.stall(), "from a"] })
      const slow = yield* Effect.forkChild(locum.within(Effect.provide(ask, title)))
      yield* until(() => locum.a.count === 1)
      yield* TestClock.adjust("30 seconds")
      expect([yield* Fiber.join(slow), yield* locum.ask]).toEqual(["from b", "from a"])
    })
  )
})

describe("sub-agents and cron jobs, when their primary is out of credit", () => {
  const onC = { provider: "c", model: "model-c" }
  const rows: ReadonlyArray<readonly [string, Locum.ChainLayer, LocumConfig, ReadonlyArray<number>]> = [
    ["a sub-agent uses its parent's chain", Locum.delegate(), {}, [1, 1, 0]],
    ["one pinned by the config has no fallbacks", Locum.delegate(), { delegation: onC }, [0, 0, 1]],
    ["nor has one pinned by its caller", Locum.delegate(onC), {}, [0, 0, 1]],
    ["one with its own list uses that", Locum.delegate(), { delegation: { fallback_providers: [onC] } }, [1, 0, 1]],
    ["an empty list means none", Locum.delegate(), { delegation: { fallback_providers: [] } }, [1, 0, 0]],
    ["a cron job uses the main chain", Locum.cron(), {}, [1, 1, 0]],
    ["cron.model keeps the fallbacks", Locum.cron(), { cron: { model_provider: "c", model: "model-c" } }, [0, 1, 1]],
    ["a job with its own route has none", Locum.cron(onC), {}, [0, 0, 1]]
  ]

  it.effect.each(rows)("%s", ([, chain, config, expected]) =>
    Effect.gen(function* () {
      const { within, counts } = yield* rig({ a: broke, c: broke }, { config })
      yield* Effect.ignore(within(Effect.provide(ask, chain)))
      expect(counts()).toEqual(expected)
    })
  )

  it.effect("a pinned one still rotates its pool, and shares health with its parent", () =>
    Effect.gen(function* () {
      const a = ({ key }: FakeRequest) => (key === "first-key" ? broke : "from a")
      const locum = yield* rig({ a }, { a: { api_key: ["first-key", "second-key"] } })
      yield* locum.within(Effect.provide(ask, Locum.delegate({ provider: "a", model: "cheap" })))
      yield* locum.ask
      expect(locum.a.requests.map(({ key }) => key)).toEqual(["first-key", "second-key", "second-key"])
    })
  )
})
