import { expect, it } from "@effect/vitest"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Effect from "effect/Effect"
import { Locum } from "locum"
import { type FakeRequest, Step } from "locum/testing"
import { ask, rig } from "../support/rig.ts"

const pool = (size: number) => ({ api_key: Array.from({ length: size }, (_, index) => `pool-key-${index}`) })
const keysOf = (requests: ReadonlyArray<FakeRequest>) => requests.map(({ key }) => Number(key?.slice(9)))
const echo = ({ key }: FakeRequest) => key ?? ""

it.effect("reaches the tenth key without using an attempt or the chain", () =>
  Effect.gen(function* () {
    const a = ({ key }: FakeRequest) => (key === "pool-key-9" ? "from a" : Step.fail("rate_limit"))
    const locum = yield* rig({ a }, { a: pool(10) })
    expect([yield* locum.ask, yield* locum.ask]).toEqual(["from a", "from a"])
    expect(keysOf(locum.a.requests)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9])
    expect(locum.events.map(({ _tag }) => _tag)).toEqual(Array(9).fill("Rotated"))
  })
)

it.effect("charges concurrent failures to the key that each request carried", () =>
  Effect.gen(function* () {
    const a = ({ key }: FakeRequest) => (key === "pool-key-0" ? Step.fail("rate_limit", { delayMs: 50 }) : "from a")
    const locum = yield* rig({ a }, { a: pool(3) })
    yield* Effect.replicateEffect(locum.ask, 20, { concurrency: "unbounded" })
    yield* locum.ask
    expect(keysOf(locum.a.requests).slice(-21)).toEqual(Array(21).fill(1))
    expect(locum.b.count).toBe(0)
  })
)

it.effect("does not rotate for an outage, or for an aggregator's upstream", () =>
  Effect.gen(function* () {
    const error = { message: "Provider returned error", code: 429, metadata: { raw: "rate-limited upstream" } }
    for (const step of [Step.fail("transient"), Step.raw({ status: 429, body: { error } })]) {
      const locum = yield* rig({ a: step }, { a: pool(3) })
      expect(yield* locum.ask).toBe("from b")
      expect(keysOf(locum.a.requests)).toEqual([0, 0, 0])
    }
  })
)

it.effect("reports a resting pool by its cause and its time, and sends no keyless request", () =>
  Effect.gen(function* () {
    const a = (_: FakeRequest, index: number) => Step.fail("rate_limit", { retryAfter: 900 - index * 100 })
    const locum = yield* rig({ a }, { a: pool(2), config: { fallback_providers: [] } })
    yield* locum.failure
    expect(yield* locum.failure).toMatchObject({ _tag: "RateLimitError", retryAt: new Date(800_000) })
    expect(keysOf(locum.a.requests)).toEqual([0, 1])
  })
)

it.effect.each(["round_robin", "least_used"] as const)("%s spreads new conversations evenly", (strategy) =>
  Effect.gen(function* () {
    const locum = yield* rig({}, { a: pool(3), config: { credential_pool_strategies: { a: strategy } } })
    yield* Effect.replicateEffect(locum.ask, 9)
    expect(keysOf(locum.a.requests).sort()).toEqual([0, 0, 0, 1, 1, 1, 2, 2, 2])
  })
)

it.effect("random uses every key, and none that is benched", () =>
  Effect.gen(function* () {
    const a = ({ key }: FakeRequest) => (key === "pool-key-1" ? Step.fail("auth") : "from a")
    const locum = yield* rig({ a }, { a: pool(3), config: { credential_pool_strategies: { a: "random" } } })
    yield* Effect.replicateEffect(locum.ask, 80)
    const keys = keysOf(locum.a.requests)
    expect([new Set(keys).size, keys.filter((key) => key === 1).length]).toEqual([3, 1])
  })
)

it.effect("keeps a conversation on one key, by its id or by its opening", () =>
  Effect.gen(function* () {
    const { within } = yield* rig(
      { a: echo },
      { a: pool(4), config: { credential_pool_strategies: { a: "round_robin" } } }
    )
    const named = (conversation: string) => within(Effect.provide(ask, Locum.options({ conversation })))
    const [first, other] = [yield* named("one"), yield* named("two")]
    expect(other).not.toBe(first)
    expect([yield* named("one"), yield* named("two"), yield* named("one")]).toEqual([first, other, first])

    const opening = { role: "user", content: "Plan my week" } as const
    const started = yield* within(LanguageModel.generateText({ prompt: [opening] }))
    const prompt = [opening, { role: "assistant", content: "Gladly" }, { role: "user", content: "Go on" }] as const
    expect((yield* within(LanguageModel.generateText({ prompt }))).text).toBe(started.text)
  })
)

it.effect("keeps two accounts on one URL apart, and lets two names for one account share health", () =>
  Effect.gen(function* () {
    const a = ({ key }: FakeRequest) => (key === "key-of-a" ? Step.fail("capacity") : `with ${key}`)
    const first = yield* rig({ a })
    const at = (model: string, api_key: string) => ({
      provider: "custom",
      base_url: `${first.a.url}/v1/`,
      model,
      api_key
    })
    const config = { ...first.config, fallback_providers: [at("other", "key-of-a"), at("model-a", "second-account")] }
    expect(yield* (yield* rig({}, { config })).ask).toBe("with second-account")
    expect(first.a.requests.map(({ key }) => key)).toEqual(["key-of-a", "second-account"])
  })
)

it.effect("runs key_cmd again after a 401, once", () =>
  Effect.gen(function* () {
    const command = { api_key: undefined, key_cmd: `node -p "'token-' + process.pid"` }
    const locum = yield* rig({ a: [Step.fail("auth"), "from a", Step.fail("auth")] }, { a: command, env: process.env })
    expect([yield* locum.ask, yield* locum.ask]).toEqual(["from a", "from b"])
    const keys = locum.a.requests.map(({ key }) => key)
    expect([keys.length, new Set(keys).size]).toEqual([4, 3])
  })
)
