import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schedule from "effect/Schedule"
import * as TestClock from "effect/testing/TestClock"
import { Step } from "locum/testing"
import { rig, until } from "../support/rig.ts"

const once = { agent: { api_max_retries: 1 } }

/** Checks that the primary is left alone for exactly each of these times in turn, and tried at the end of each. */
const expectBenches = Effect.fnUntraced(function* (
  { ask, a }: Effect.Success<ReturnType<typeof rig>>,
  seconds: ReadonlyArray<number>
) {
  for (const bench of seconds) {
    const before = a.count
    yield* TestClock.adjust(bench * 1000 - 1)
    yield* ask
    expect([bench, a.count]).toEqual([bench, before])
    yield* TestClock.adjust(1)
    yield* ask
    expect([bench, a.count]).toEqual([bench, before + 1])
  }
})

it.effect("doubles from 60 s to 4 h and stays there", () =>
  Effect.gen(function* () {
    const locum = yield* rig({ a: Step.fail("capacity") })
    yield* locum.ask
    yield* expectBenches(locum, [60, 120, 240, 480, 960, 1920, 3840, 7680, 14_400, 14_400, 14_400])
  })
)

it.effect("doubles from 15 s to 5 min for an outage", () =>
  Effect.gen(function* () {
    const locum = yield* rig({ a: Step.fail("transient") }, { config: once })
    yield* locum.ask
    yield* expectBenches(locum, [15, 30, 60, 120, 240, 300, 300])
  })
)

it.effect("follows the caller's schedule, and keeps its last delay", () =>
  Effect.gen(function* () {
    const standard = Schedule.max([Schedule.exponential("5 seconds", 3), Schedule.recurs(2)])
    const locum = yield* rig({ a: Step.fail("auth") }, { cooldowns: { standard } })
    yield* locum.ask
    yield* expectBenches(locum, [5, 15, 15])
  })
)

it.effect("benches until exactly a stated reset, however often", () =>
  Effect.gen(function* () {
    const locum = yield* rig({ a: Step.fail("rate_limit", { retryAfter: 7 }) })
    yield* locum.ask
    yield* expectBenches(locum, [7, 7, 7])
  })
)

it.effect("climbs when a quota is still spent after its stated time", () =>
  Effect.gen(function* () {
    const locum = yield* rig({ a: Step.fail("capacity", { retryAfter: 36 }) })
    yield* locum.ask
    yield* expectBenches(locum, [36, 60, 120, 240])
  })
)

it.effect("starts again from the bottom after a success", () =>
  Effect.gen(function* () {
    const broke = Step.fail("capacity")
    const locum = yield* rig({ a: [broke, broke, "from a", broke] })
    yield* locum.ask
    yield* expectBenches(locum, [60, 120])
    yield* locum.ask
    yield* expectBenches(locum, [60])
  })
)

it.effect("counts a burst of failures as one step", () =>
  Effect.gen(function* () {
    const locum = yield* rig({ a: Step.fail("capacity", { delayMs: 50 }) })
    yield* Effect.replicateEffect(locum.ask, 20, { concurrency: "unbounded" })
    yield* expectBenches(locum, [60, 120])
  })
)

it.effect.each([
  [10, 500],
  [500, 10]
] as const)("keeps the later of two deadlines, arriving as %j", ([first, second]) =>
  Effect.gen(function* () {
    const limited = (retryAfter: number, delayMs: number) => Step.fail("rate_limit", { retryAfter, delayMs })
    const locum = yield* rig({ a: [limited(first, 100), limited(second, 200), "from a"] })
    yield* Effect.all([locum.ask, locum.ask], { concurrency: 2 })
    yield* expectBenches(locum, [500])
  })
)

it.effect("is not cleared by the success of a request from before the failure", () =>
  Effect.gen(function* () {
    const locum = yield* rig({ a: [Step.answer({ text: "slow", delayMs: 200 }), Step.fail("capacity"), "from a"] })
    yield* Effect.all([locum.ask, locum.ask], { concurrency: 2 })
    yield* expectBenches(locum, [60])
  })
)

it.effect("lets one call try a route whose bench has ended, while the others keep to the backup", () =>
  Effect.gen(function* () {
    const { ask, a } = yield* rig({ a: [Step.fail("capacity"), Step.answer({ text: "from a", delayMs: 100 })] })
    yield* ask
    yield* TestClock.adjust("60 seconds")
    const answers = yield* Effect.all(
      Array.from({ length: 20 }, () => ask),
      { concurrency: "unbounded" }
    )
    expect(answers.filter((text) => text === "from a")).toHaveLength(1)
    expect(a.count).toBe(2)
    expect(yield* ask).toBe("from a")
  })
)

it.effect("hands the trial to the next call if its caller leaves", () =>
  Effect.gen(function* () {
    const { ask, a } = yield* rig({ a: [Step.fail("capacity"), Step.stall(), "from a"] })
    yield* ask
    yield* TestClock.adjust("60 seconds")
    const trial = yield* Effect.forkChild(ask)
    yield* until(() => a.count === 2)
    yield* Fiber.interrupt(trial)
    expect(yield* ask).toBe("from a")
  })
)

it.effect("does not climb for failures while the bench is still in force", () =>
  Effect.gen(function* () {
    const { failure } = yield* rig({ a: Step.fail("capacity") }, { config: { fallback_providers: [] } })
    for (let call = 0; call < 10; call++) yield* failure
    expect((yield* failure).retryAt).toEqual(new Date(60_000))
  })
)
