import { expect, it } from "@effect/vitest"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/testing/TestClock"
import type { LocumConfig } from "locum"
import { Step } from "locum/testing"
import { rig, until } from "../support/rig.ts"

const limited = (retryAfter?: number) => Step.fail("rate_limit", { retryAfter })

const alone = (api_max_retries: number, max_wait_seconds = 60): LocumConfig => ({
  fallback_providers: [],
  agent: { api_max_retries },
  fallback: { max_wait_seconds }
})

/** One route, with a first call under way whose reply is held until `release`. The test moves the clock. */
const withSlowCall = Effect.fnUntraced(function* (slow: Step, next: Step, config: LocumConfig) {
  const released = yield* Deferred.make<Step>()
  const waits: Array<number> = []
  const locum = yield* rig(
    { a: (_, index) => (index === 0 ? Effect.runPromise(Deferred.await(released)) : index === 1 ? next : "from a") },
    { config, onEvent: (event) => Effect.sync(() => void (event._tag === "Waiting" && waits.push(event.seconds))) }
  )
  const first = yield* Effect.forkChild(Effect.orElseSucceed(locum.ask, () => "failed"))
  yield* until(() => locum.a.count === 1)
  return { ...locum, first, waits, release: Deferred.succeed(released, slow) }
})

it.effect("obeys a stated reset when the quota has climbed the schedule past it", () =>
  Effect.gen(function* () {
    const { failure, a } = yield* rig({ a: Step.fail("capacity", { retryAfter: 36 }) }, { config: alone(1, 0) })
    for (const requests of [1, 2, 3]) {
      yield* failure
      yield* TestClock.adjust(35_999)
      yield* failure
      expect(a.count).toBe(requests)
      yield* TestClock.adjust(1)
    }
  })
)

it.effect.each([
  ["before", limited(), limited(10)],
  ["after", limited(10), limited()]
] as const)("waits for a reset that was stated %s a longer guess, and no longer", ([, slow, next]) =>
  Effect.gen(function* () {
    const { ask, failure, a, first, release, waits } = yield* withSlowCall(slow, next, alone(1))
    yield* failure
    yield* release
    yield* Fiber.join(first)
    const third = yield* Effect.forkChild(ask)
    yield* until(() => waits.length > 0 || a.count > 2)
    expect([waits, a.count]).toEqual([[10], 2])
    yield* TestClock.adjust("10 seconds")
    expect(yield* Fiber.join(third)).toBe("from a")
  })
)

it.effect("does not retry against a far reset that another call was told of", () =>
  Effect.gen(function* () {
    const { failure, a, first, release, waits } = yield* withSlowCall(Step.fail("transient"), limited(600), alone(3))
    yield* failure
    yield* release
    yield* until(() => waits.length === 1)
    yield* TestClock.adjust("1 second")
    expect([yield* Fiber.join(first), a.count]).toEqual(["failed", 2])
  })
)

it.effect("holds a retry until a near reset that another call was told of", () =>
  Effect.gen(function* () {
    const { ask, a, first, release, waits } = yield* withSlowCall(Step.fail("transient"), limited(20), alone(3))
    yield* Effect.forkChild(ask)
    yield* until(() => waits.length === 1)
    yield* release
    yield* until(() => waits.length === 2)
    yield* TestClock.adjust(19_999)
    expect([waits.length, a.count]).toEqual([3, 2])
    yield* TestClock.adjust(1)
    expect(yield* Fiber.join(first)).toBe("from a")
  })
)

it.effect("goes on waiting when the reset moves while it sleeps", () =>
  Effect.gen(function* () {
    const { ask, failure, first, release, waits } = yield* withSlowCall(limited(30), limited(10), alone(1))
    yield* failure
    const third = yield* Effect.forkChild(ask)
    yield* until(() => waits.length === 1)
    yield* release
    yield* Fiber.join(first)
    yield* TestClock.adjust("30 seconds")
    expect([yield* Fiber.join(third), waits]).toEqual(["from a", [10, 20]])
  })
)

it.effect("uses a route whose reset passes during the trial of another", () =>
  Effect.gen(function* () {
    const released = yield* Deferred.make<Step>()
    const { ask, failure, a } = yield* rig(
      {
        a: (_, index) => (index === 0 ? limited(600) : Effect.runPromise(Deferred.await(released))),
        b: [limited(30), limited(40), "from b"]
      },
      { config: { fallback: { max_wait_seconds: 0 } } }
    )
    yield* failure
    yield* TestClock.adjust("30 seconds")
    // So recent a failure of the backup leaves it no trial of its own.
    yield* failure
    yield* TestClock.adjust("30 seconds")
    const trial = yield* Effect.forkChild(ask)
    yield* until(() => a.count === 2)
    yield* TestClock.adjust("10 seconds")
    yield* Deferred.succeed(released, limited(600))
    expect(yield* Fiber.join(trial)).toBe("from b")
  })
)
