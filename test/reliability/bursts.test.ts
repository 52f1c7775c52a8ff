import { expect, it } from "@effect/vitest"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/testing/TestClock"
import type { LocumConfig } from "locum"
import { type Script, Step } from "locum/testing"
import { rig, until } from "../support/rig.ts"

const CALLS = 30
const outage = Step.fail("transient")

/** The test moves the clock. `pass` does so once that many waits have begun in all. */
const start = Effect.fnUntraced(function* (a: Script, config: LocumConfig = {}) {
  const locum = yield* rig({ a }, { config, live: true })
  const begin = (calls: number) =>
    Effect.forkChild(Effect.replicateEffect(locum.ask, calls, { concurrency: "unbounded" }))
  const begun = (waits: number) => until(() => locum.waits().length >= waits)
  const pass = (waits: number, millis: number) => Effect.andThen(begun(waits), TestClock.adjust(millis))
  return { ...locum, begin, begun, pass }
})

it.effect.each(["rate_limit", "transient"] as const)("one call's retries speak for a whole burst of %s", (kind) =>
  Effect.gen(function* () {
    const { begin, pass, counts } = yield* start(Step.fail(kind))
    const burst = yield* begin(CALLS)
    yield* pass(CALLS, 150)
    yield* pass(CALLS + 1, 300)
    expect(new Set(yield* Fiber.join(burst))).toEqual(new Set(["from b"]))
    expect(counts()).toEqual([CALLS + 2, CALLS, 0])
  })
)

it.effect("a burst stays on the primary when that call's retry is answered", () =>
  Effect.gen(function* () {
    const { begin, pass, counts } = yield* start((_, index) => (index < CALLS ? outage : "from a"))
    const burst = yield* begin(CALLS)
    yield* pass(CALLS, 150)
    yield* Fiber.join(burst)
    expect(counts()).toEqual([2 * CALLS, 0, 0])
  })
)

it.effect("a call waits under a second for another's slow retry, and not at all once that is overdue", () =>
  Effect.gen(function* () {
    const { begin, pass, begun, waits, a } = yield* start([outage, outage, Step.stall(), "from a", outage])
    yield* begin(1)
    yield* begun(1)
    const second = yield* begin(1)
    yield* pass(2, 150)
    yield* until(() => a.count === 3)
    yield* TestClock.adjust(849)
    expect(yield* Fiber.join(second)).toEqual(["from a"])
    yield* begin(1)
    yield* begun(3)
    expect(waits()[2]).toBeLessThanOrEqual(0.15)
  })
)

it.effect("a call retries for itself when the one that it waits for is interrupted", () =>
  Effect.gen(function* () {
    const { begin, begun } = yield* start([outage, outage, "from a"])
    const first = yield* begin(1)
    yield* begun(1)
    const second = yield* begin(1)
    yield* begun(2)
    yield* Fiber.interrupt(first)
    expect(yield* Fiber.join(second)).toEqual(["from a"])
  })
)

it.effect("a failure that another call's bench kept from being retried benches nothing more", () =>
  Effect.gen(function* () {
    const slow = yield* Deferred.make<Step>()
    const throttled = Step.fail("rate_limit", { retryAfter: 1 })
    const { begin, ask, a } = yield* start((_, index) =>
      index === 0 ? Effect.runPromise(Deferred.await(slow)) : index === 1 ? throttled : "from a"
    )
    const first = yield* begin(1)
    yield* until(() => a.count === 1)
    yield* ask
    yield* Deferred.succeed(slow, outage)
    expect(yield* Fiber.join(first)).toEqual(["from b"])
    yield* TestClock.adjust("1 second")
    expect(yield* ask).toBe("from a")
  })
)

it.effect("a retry that is answered clears the bench that another call set meanwhile", () =>
  Effect.gen(function* () {
    const config = { fallback_providers: [], agent: { api_max_retries: 2 } }
    const { begin, begun, failure, events } = yield* start([outage, Step.fail("not_found"), "from a"], config)
    const first = yield* begin(1)
    yield* begun(1)
    yield* failure
    yield* TestClock.adjust("1 second")
    expect([yield* Fiber.join(first), events.at(-1)?._tag]).toEqual([["from a"], "Returned"])
  })
)
