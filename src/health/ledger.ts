import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import type { StorageError } from "../core/errors.ts"
import type { Bench, Benches } from "./bench.ts"
import type { HealthStore } from "./HealthStore.ts"

/** A change to one bench. It is applied here at once and to the store later, so applying it twice must be harmless. */
export type Change = (standing: Bench | undefined) => Bench | undefined

/** This process's view of the benches: the store's, plus its own changes that the store has yet to take. */
export interface Ledger {
  readonly view: () => Benches
  /** Takes up what other processes have written. */
  readonly sync: Effect.Effect<void>
  /** Never waits for the store. */
  readonly submit: (key: string, change: Change) => Effect.Effect<void>
  /** Waits until the store has every change so far. */
  readonly flush: Effect.Effect<void, StorageError>
}

const RETRY_STORE_MILLIS = 1_000
/** A bench that has ended is kept this long, for its place on the schedule. */
const REMEMBER_MILLIS = 24 * 3_600_000

export const makeLedger: (
  store: HealthStore["Service"],
  onProblem: (message: string) => Effect.Effect<void>
) => Effect.Effect<Ledger, never, Scope.Scope> = Effect.fnUntraced(function* (store, onProblem) {
  const clock = yield* Clock.Clock
  const scope = yield* Effect.scope
  const writing = yield* Semaphore.make(1)
  let stored = yield* store.current
  let view = new Map(stored)
  let pending: Array<readonly [string, Change]> = []
  let writerRunning = false
  let failedAt: number | undefined

  const rebuild = (latest: Benches) => {
    stored = latest
    view = applyAll(latest, pending)
  }

  /** While the store is down, one change a bench is kept: the newer of ours and the store's wins. */
  const compact = (now: number) => {
    pending = [...new Set(pending.map(([key]) => key))].map((key) => {
      const ours = view.get(key)
      return [key, (theirs) => (theirs && theirs.failedAt > (ours?.failedAt ?? now) ? theirs : ours)]
    })
  }

  const write = Effect.gen(function* () {
    const batch = [...pending]
    if (batch.length === 0) return
    const now = clock.currentTimeMillisUnsafe()
    yield* store.modify((benches) => withoutOld(applyAll(benches, batch), now))
    const latest = yield* store.current
    pending = pending.slice(batch.length)
    failedAt = undefined
    rebuild(latest)
  })

  const flush = write.pipe(
    Effect.tapError((error) => {
      const isNews = failedAt === undefined
      failedAt = clock.currentTimeMillisUnsafe()
      compact(failedAt)
      return isNews ? onProblem(`Health is not being shared with other processes. ${error.message}`) : Effect.void
    }),
    writing.withPermits(1)
  )

  const writer = Effect.gen(function* () {
    while (pending.length > 0 && (yield* Effect.isSuccess(flush)));
    writerRunning = false
  })

  // A failed write is tried again by a later call, not by a timer, which would keep the process alive.
  const startWriter = (): Effect.Effect<void> => {
    if (writerRunning || pending.length === 0) return Effect.void
    if (failedAt !== undefined && clock.currentTimeMillisUnsafe() < failedAt + RETRY_STORE_MILLIS) return Effect.void
    writerRunning = true
    return Effect.asVoid(Effect.forkIn(writer, scope))
  }

  yield* Effect.addFinalizer(() => Effect.ignore(flush))

  return {
    view: () => view,
    sync: Effect.flatMap(store.current, (latest) => {
      if (latest !== stored) rebuild(latest)
      return startWriter()
    }),
    submit: (key, change) =>
      Effect.suspend(() => {
        pending.push([key, change])
        apply(view, key, change)
        return startWriter()
      }),
    // In a fiber of its own, so that a caller who stops waiting is not held up by the store's lock.
    flush: Effect.flatMap(Effect.forkIn(flush, scope), Fiber.join)
  }
})

const apply = (benches: Map<string, Bench>, key: string, change: Change) => {
  const bench = change(benches.get(key))
  if (bench === undefined) benches.delete(key)
  else benches.set(key, bench)
}

const applyAll = (benches: Benches, changes: ReadonlyArray<readonly [string, Change]>) => {
  const changed = new Map(benches)
  for (const [key, change] of changes) apply(changed, key, change)
  return changed
}

const withoutOld = (benches: Benches, now: number): Benches =>
  new Map([...benches].filter(([, bench]) => bench.until + REMEMBER_MILLIS > now))
