import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { randomUUID } from "node:crypto"
import type { StorageError } from "../core/errors.ts"
import { type Bench, type Benches, isActive } from "./bench.ts"
import { benchFor, type Blame, type Cooldowns, defaultCooldowns, laterOf } from "./cooldown.ts"
import { HealthStore } from "./HealthStore.ts"
import { type Change, makeLedger } from "./ledger.ts"

/** What is benched. No call ever fails, or waits long, because the store does. */
export class Health extends Context.Service<
  Health,
  {
    /** Takes up what other processes have learnt. */
    readonly sync: Effect.Effect<void>
    /** Benches by key, as of the last `sync`. Those that have ended stay until a success clears them. */
    readonly benches: () => Benches
    /** The benches in force, soonest to end first. */
    readonly active: Effect.Effect<ReadonlyArray<Bench>>
    readonly fail: (blame: Blame) => Effect.Effect<void>
    /** Clears the benches that a successful request was sent under, unless they have failed again since. */
    readonly succeed: (seen: ReadonlyArray<Bench>) => Effect.Effect<void>
    /** Asks to be the one call that tries these. Gives the way to withdraw, or `undefined` if another call won. */
    readonly claimTrial: (seen: ReadonlyArray<Bench>) => Effect.Effect<Effect.Effect<void> | undefined>
    /** Clears benches, in other processes too, and gives those that were in force. */
    readonly reset: (matches?: (bench: Bench) => boolean) => Effect.Effect<ReadonlyArray<Bench>, StorageError>
  }
>()("locum/Health") {}

/** Past this, a trial goes ahead on what this process knows. */
const CLAIM_PATIENCE = "250 millis"

export const layerHealth = (options: {
  readonly cooldowns?: Partial<Cooldowns> | undefined
  readonly onProblem: (message: string) => Effect.Effect<void>
}): Layer.Layer<Health, never, HealthStore> =>
  Layer.effect(
    Health,
    Effect.gen(function* () {
      const ledger = yield* makeLedger(yield* HealthStore, options.onProblem)
      const cooldowns = { ...defaultCooldowns, ...options.cooldowns }

      const changeEach = (benches: ReadonlyArray<Bench>, change: (seen: Bench) => Change) =>
        Effect.forEach(benches, (bench) => ledger.submit(bench.key, change(bench)), { discard: true })

      const active = Effect.gen(function* () {
        yield* ledger.sync
        const now = yield* Clock.currentTimeMillis
        return [...ledger.view().values()].filter((bench) => isActive(bench, now)).sort((a, b) => a.until - b.until)
      })

      return Health.of({
        sync: ledger.sync,
        benches: ledger.view,
        active,

        fail: Effect.fnUntraced(function* (blame) {
          yield* ledger.sync
          const { key } = blame.subject
          const bench = yield* benchFor(blame, ledger.view().get(key), cooldowns, yield* Clock.currentTimeMillis)
          yield* ledger.submit(key, (standing) => laterOf(standing, bench))
        }),

        succeed: (seen) =>
          changeEach(seen, (bench) => (standing) => (standing?.failedAt === bench.failedAt ? undefined : standing)),

        claimTrial: Effect.fnUntraced(function* (seen) {
          const trial = { id: randomUUID(), at: yield* Clock.currentTimeMillis }
          const isOurs = (standing: Bench | undefined) => standing === undefined || standing.trial?.id === trial.id
          const withdraw = changeEach(
            seen,
            () => (standing) => (standing && isOurs(standing) ? { ...standing, trial: undefined } : standing)
          )
          yield* Effect.onInterrupt(
            Effect.andThen(
              changeEach(
                seen,
                (bench) => (standing) => (isUntouched(standing, bench) ? { ...bench, trial } : standing)
              ),
              Effect.ignore(Effect.timeout(ledger.flush, CLAIM_PATIENCE))
            ),
            () => withdraw
          )
          if (seen.every(({ key }) => isOurs(ledger.view().get(key)))) return withdraw
          yield* withdraw
          return undefined
        }),

        reset: Effect.fnUntraced(function* (matches = () => true) {
          const inForce = (yield* active).filter(matches)
          yield* changeEach([...ledger.view().values()].filter(matches), () => () => undefined)
          yield* ledger.flush
          return inForce
        })
      })
    })
  )

const isUntouched = (standing: Bench | undefined, seen: Bench) =>
  standing?.failedAt === seen.failedAt && standing.trial?.id === seen.trial?.id
