import { expect, it } from "@effect/vitest"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { ConfigError } from "../../src/core/errors.ts"
import type { Failure } from "../../src/core/failure.ts"
import type { Bench } from "../../src/health/bench.ts"
import { Health, layerHealth } from "../../src/health/Health.ts"
import { HealthStore } from "../../src/health/HealthStore.ts"
import { until } from "../support/rig.ts"

export type StoreLayer = Layer.Layer<HealthStore, ConfigError>

export const subject = (key: string) => ({ key, provider: key, endpoint: "http://127.0.0.1:1/v1" })
export const throttled = (resetSeconds: number): Failure => ({ kind: "rate_limit", message: "Slow down", resetSeconds })

/** What one process would have. */
export const processOn = Effect.fnUntraced(function* (store: StoreLayer) {
  const problems: Array<string> = []
  const onProblem = (message: string) => Effect.sync(() => void problems.push(message))
  const services = yield* Layer.build(Layer.fresh(Layer.provideMerge(layerHealth({ onProblem }), store)))
  const health = Context.get(services, Health)
  return {
    health,
    problems,
    store: Context.get(services, HealthStore),
    bench: (key: string, seconds = 3600) =>
      health.fail({ subject: subject(key), failure: throttled(seconds), seen: undefined }),
    sees: (keys: string) =>
      until(() =>
        Effect.map(
          health.active,
          (active) =>
            active
              .map(({ key }) => key)
              .sort()
              .join() === keys
        )
      )
  }
})

/** `open` gives a store with nothing in it; each build of that layer is another process's view of the same store. */
export const storeContract = (open: Effect.Effect<StoreLayer, never, Scope.Scope>): void => {
  const three = Effect.flatMap(open, (store) => Effect.all([processOn(store), processOn(store), processOn(store)]))

  it.live("gives the same map until something changes, and then shows the change at once", () =>
    Effect.gen(function* () {
      const [{ store }] = yield* three
      expect(yield* store.current).toBe(yield* store.current)
      const bench: Bench = {
        ...subject("k"),
        kind: "auth",
        message: "é",
        failedAt: 1,
        until: 2,
        stated: false,
        strikes: 1
      }
      yield* store.modify((benches) => new Map(benches).set("k", bench))
      expect([...(yield* store.current).values()]).toEqual([bench])
    })
  )

  it.live("loses no update when processes write at once", () =>
    Effect.gen(function* () {
      const processes = yield* three
      const counter: Bench = {
        ...subject("n"),
        kind: "auth",
        message: "",
        failedAt: 1,
        until: 2,
        stated: false,
        strikes: 0
      }
      const increments = processes.map(({ store }) =>
        Effect.replicateEffect(
          store.modify((benches) => new Map([["n", { ...counter, strikes: (benches.get("n")?.strikes ?? 0) + 1 }]])),
          15
        )
      )
      yield* Effect.all(increments, { concurrency: "unbounded" })
      yield* until(() => Effect.map(processes[0].store.current, (benches) => benches.get("n")?.strikes === 45))
    })
  )

  it.live("shares benches and resets, with a process that starts later too", () =>
    Effect.gen(function* () {
      const store = yield* open
      const [one, two] = [yield* processOn(store), yield* processOn(store)]
      yield* Effect.all([one.bench("x"), two.bench("y")])
      yield* Effect.all([one.sees("x,y"), two.sees("x,y")])
      const late = yield* processOn(store)
      expect(yield* late.health.reset(({ provider }) => provider === "x")).toMatchObject([{ key: "x" }])
      yield* Effect.all([one.sees("y"), two.sees("y")])
    })
  )

  it.live("keeps the later deadline of two processes", () =>
    Effect.gen(function* () {
      const [one, two, third] = yield* three
      yield* Effect.all([one.bench("x", 9000), two.bench("x", 10)], { concurrency: 2 })
      yield* Effect.all([one.health.reset(() => false), two.health.reset(() => false)])
      yield* until(() => Effect.map(third.health.active, ([bench]) => (bench?.until ?? 0) > Date.now() + 8_000_000))
    })
  )

  it.live("gives a trial to one call of one process", () =>
    Effect.gen(function* () {
      const processes = yield* three
      yield* processes[0].bench("x")
      for (const { sees } of processes) yield* sees("x")
      const claims = [...processes, ...processes].map(({ health }) => health.claimTrial([...health.benches().values()]))
      expect((yield* Effect.all(claims, { concurrency: "unbounded" })).filter(Boolean)).toHaveLength(1)
    })
  )
}
