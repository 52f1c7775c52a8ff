import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import type * as Scope from "effect/Scope"
import type { Failure } from "../core/failure.ts"
import type { Env, Grant } from "./credential.ts"

/** A grant is replaced this long before it expires. */
const MARGIN_MILLIS = 120_000
/** After an early refresh has failed, the grant that is still valid serves this long before the next try. */
const REST_MILLIS = 15_000
/** How long after its start a refresh may hold up callers whose grant is still valid. */
const COURTESY_MILLIS = 2_000
/** How long a caller with no valid grant waits. The refresh goes on without it. */
const PATIENCE_MILLIS = 40_000
/** How long a grant that states no expiry is kept in memory. */
const UNSTATED_LIFE_MILLIS = 900_000

export interface Lease {
  readonly grant: Grant
  readonly expiresAt: number | undefined
}

/** Where the grants of one expiring credential come from. */
export interface Source {
  /** The latest lease, expired or not. Runs on every call. */
  readonly current: (env: Env) => Effect.Effect<Lease | undefined, Failure>
  /** Never runs twice at once. */
  readonly refresh: (stale: Lease | undefined, env: Env) => Effect.Effect<Lease, Failure>
}

export interface Issuer {
  readonly grant: (env: Env) => Effect.Effect<Grant, Failure>
  readonly renew: (rejected: Grant, env: Env) => Effect.Effect<Grant, Failure>
}

const lifeLeft = (lease: Lease, now: number) => (lease.expiresAt ?? Infinity) - now

const sameGrant = (a: Grant, b: Grant) => a === b || (a.token !== undefined && Equal.equals(a.token, b.token))

/** Whether somebody else has already done the refresh that `stale` called for. */
export const supersedes = (lease: Lease, stale: Lease | undefined, now: number): boolean =>
  lifeLeft(lease, now) > 0 && (stale === undefined || !sameGrant(lease.grant, stale.grant))

/** A source that keeps its lease in memory, until it expires or one of `variables` changes. */
export const inMemory = (
  obtain: (env: Env) => Effect.Effect<Lease, Failure>,
  variables: ReadonlyArray<string> = []
): Source => {
  const inputsOf = (env: Env) => variables.map((name) => env[name]).join("\0")
  let held: { readonly lease: Lease; readonly inputs: string } | undefined
  return {
    current: (env) => Effect.sync(() => (held?.inputs === inputsOf(env) ? held.lease : undefined)),
    refresh: Effect.fnUntraced(function* (_stale, env) {
      const { grant, expiresAt } = yield* obtain(env)
      const lease = { grant, expiresAt: expiresAt ?? (yield* Clock.currentTimeMillis) + UNSTATED_LIFE_MILLIS }
      held = { lease, inputs: inputsOf(env) }
      return lease
    })
  }
}

const tooSlow = Effect.fail<Failure>({
  kind: "transient",
  cause: "timeout",
  message: `The credential was not renewed within ${PATIENCE_MILLIS / 1000} s.`
})

/**
 * Decides when a source is refreshed. All callers share one refresh, which runs in `scope` and so outlives any of them.
 */
export const makeIssuer = (source: Source, scope: Scope.Scope, onRefresh: Effect.Effect<void>): Issuer => {
  let flight: { readonly result: Deferred.Deferred<Lease, Failure>; readonly startedAt: number } | undefined
  let restUntil = 0

  const refresh = Effect.fnUntraced(function* (stale: Lease | undefined, env: Env) {
    const latest = yield* source.current(env)
    if (latest !== undefined && supersedes(latest, stale, yield* Clock.currentTimeMillis)) return latest
    const result = yield* Effect.result(source.refresh(latest, env))
    const now = yield* Clock.currentTimeMillis
    if (result._tag === "Failure") {
      restUntil = now + REST_MILLIS
      return yield* Effect.fail(result.failure)
    }
    // A token that lives for less than the margin would otherwise be refreshed on every call.
    restUntil = now + Math.min(lifeLeft(result.success, now) / 2, MARGIN_MILLIS)
    if (latest !== undefined) yield* onRefresh
    return result.success
  })

  const join = (stale: Lease | undefined, env: Env, now: number) =>
    Effect.uninterruptible(
      Effect.suspend(() => {
        if (flight !== undefined) return Effect.succeed(flight)
        const started = (flight = { result: Deferred.makeUnsafe<Lease, Failure>(), startedAt: now })
        return refresh(stale, env).pipe(
          Effect.onExit((exit) => {
            flight = undefined
            return Deferred.done(started.result, exit)
          }),
          Effect.forkIn(scope, { startImmediately: true }),
          Effect.as(started)
        )
      })
    )

  const replace = Effect.fnUntraced(function* (stale: Lease | undefined, env: Env, now: number) {
    const { result } = yield* join(stale, env, now)
    const lease = yield* Effect.timeoutOrElse(Deferred.await(result), {
      duration: PATIENCE_MILLIS,
      orElse: () => tooSlow
    })
    return lease.grant
  })

  const replaceEarly = Effect.fnUntraced(function* (valid: Lease, env: Env, now: number) {
    const { result, startedAt } = yield* join(valid, env, now)
    const courtesy = Math.min(startedAt + COURTESY_MILLIS - now, lifeLeft(valid, now) / 2)
    if (courtesy <= 0) return valid.grant
    const lease = yield* Deferred.await(result).pipe(
      Effect.timeout(courtesy),
      Effect.orElseSucceed(() => valid)
    )
    return lease.grant
  })

  return {
    grant: Effect.fnUntraced(function* (env) {
      const lease = yield* source.current(env)
      const now = yield* Clock.currentTimeMillis
      if (lease === undefined || lifeLeft(lease, now) <= 0) return yield* replace(lease, env, now)
      if (lifeLeft(lease, now) > MARGIN_MILLIS || now < restUntil) return lease.grant
      return yield* replaceEarly(lease, env, now)
    }),
    renew: (rejected, env) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) => replace({ grant: rejected, expiresAt: now }, env, now))
  }
}
