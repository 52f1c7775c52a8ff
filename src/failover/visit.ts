import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import * as Result from "effect/Result"
import { LocumEvent } from "../core/events.ts"
import type { Credential } from "../credentials/credential.ts"
import { type Bench, statedEnd } from "../health/bench.ts"
import { statedMillis } from "../health/cooldown.ts"
import { estimateTokens } from "../protocols/fitness.ts"
import { announceMove, announceReturn, nameOf, wait, waitOut } from "./announce.ts"
import { attempt, credentialSetback, type Plan } from "./attempt.ts"
import type { Answer } from "./exchange.ts"
import { type Reach, reachAfter, type Reason } from "./policy.ts"
import { blamesCredential, remedyFor, retryDelay, type Setback } from "./remedy.ts"
import type { Leg, Run } from "./run.ts"
import { type Admission, subjectOf } from "./standing.ts"

/** A credential that a call may use, with the benches it goes out under. */
export interface Pass {
  readonly credential: Credential
  readonly seen: ReadonlyArray<Bench>
  /** Lets another call take the trial, if this one holds it. */
  readonly withdraw?: Effect.Effect<void> | undefined
}

/** Where the policy lets the call go if this route lets it down for this reason. */
export const reachFrom = (run: Run, leg: Leg, reason: Reason): Reach | undefined =>
  reachAfter(run.setup.chain, leg.route, reason, {
    wasSent: leg.wasSent,
    requestTokens: () => estimateTokens(run.setup.call.request)
  })

/**
 * Works through a route's pool until one credential gets an answer or the route is to be left. `only` is the pass of a
 * single trial request against a stated reset.
 */
export const visit: (run: Run, leg: Leg, admission: Admission, only?: Pass) => Effect.Effect<Answer | undefined> =
  Effect.fnUntraced(function* (run, leg, admission, only) {
    const { pools, health, emit } = run.setup.machinery
    const { route } = leg
    const passedOver = new Set<Credential>()
    const isSpare = (credential: Credential) =>
      only === undefined &&
      !passedOver.has(credential) &&
      !leg.spent.has(credential) &&
      run.isFree(route, credential, admission)
    let failed: { readonly credential: Credential; readonly setback: Setback } | undefined

    while (true) {
      const credential = only?.credential ?? pools.choose(route, isSpare, run.conversation)
      if (credential === undefined) return undefined
      passedOver.add(credential)
      const seen = only?.seen ?? run.benches(route, credential)
      const isTrial = admission === "obey" && seen.length > 0
      const withdraw = isTrial ? yield* health.claimTrial(seen) : undefined
      if (isTrial && withdraw === undefined) continue

      const announce =
        failed === undefined
          ? announceMove(run, leg)
          : emit(
              LocumEvent.Rotated({
                route: nameOf(route),
                from: failed.credential.source,
                to: credential.source,
                kind: failed.setback.kind
              })
            )
      if (failed === undefined) leg.used++
      leg.wasSent = true
      const hasSpare = () => route.credentials.some(isSpare)
      const work = Effect.andThen(announce, persist(run, leg, { credential, seen }, admission, hasSpare, !only))
      const outcome = yield* withdraw ? Effect.ensuring(work, withdraw) : work
      if (Result.isSuccess(outcome)) return outcome.success

      const setback = outcome.failure
      leg.reason = setback
      const isStated = statedMillis(setback) !== undefined
      if (!isStated) leg.spent.add(credential)
      if (run.setup.outlet.spoke || (!isStated && !blamesCredential(setback))) leg.closed = true
      if (leg.closed || only || !blamesCredential(setback)) return undefined
      failed = { credential, setback }
    }
  })

/** Keeps to one credential for as long as a repair or a retry may help, then tells health how it went. */
const persist = Effect.fnUntraced(function* (
  run: Run,
  leg: Leg,
  { credential, seen }: Pass,
  admission: Admission,
  hasSpare: () => boolean,
  mayRetry: boolean
): Effect.fn.Return<Result.Result<Answer, Setback>> {
  const { machinery, chain, outlet, env } = run.setup
  const { route } = leg
  let plan: Plan = { credential, withoutReasoning: false }
  let refreshed = false

  while (true) {
    const result = yield* attempt(run, leg, plan)
    if (Result.isSuccess(result)) {
      if (seen.length > 0) yield* machinery.health.succeed(seen)
      yield* announceReturn(run, leg, seen)
      return Result.succeed(result.success)
    }

    let { setback } = result.failure
    const { grant } = result.failure
    const reach = reachFrom(run, leg, setback)
    const routeRemains = reach !== undefined && run.hasRouteAfter(leg, reach, admission)
    // If another call has benched it meanwhile, there is nothing left to find out.
    const isKnownDown = () => routeRemains && run.benches(route, credential).some((bench) => isNewSince(bench, seen))
    const remedy = outlet.spoke
      ? "leave"
      : remedyFor(setback, {
          canDropReasoning: !plan.withoutReasoning,
          canRefresh: !refreshed && grant !== undefined,
          hasSpareCredential: hasSpare(),
          canRetry: mayRetry && leg.used < chain.rules.maxAttempts && !isKnownDown(),
          routeRemains
        })

    if (remedy === "drop_reasoning") {
      plan = { ...plan, withoutReasoning: true }
      continue
    }
    if (remedy === "refresh" && grant !== undefined) {
      refreshed = true
      const renewed = yield* Effect.result(machinery.credentials.renew(credential, grant, env))
      if (Result.isFailure(renewed)) setback = credentialSetback(renewed.failure)
      else if (renewed.success !== undefined) {
        plan = { ...plan, grant: renewed.success }
        continue
      }
    }
    if (remedy === "retry") {
      yield* wait(run, leg, setback, retryDelay(leg.used, chain.rules.maxAttempts, routeRemains, yield* Random.next))
      if (!isKnownDown() && (yield* sitsOutStatedReset(run, leg, credential))) {
        leg.used++
        continue
      }
    }
    if (setback.charge !== undefined) {
      const subject = subjectOf(route, credential, setback.charge)
      yield* machinery.health.fail({ subject, failure: setback, seen: seen.find(({ key }) => key === subject.key) })
    }
    return Result.fail(setback)
  }
})

/** Another call may have been told of a reset meanwhile, which binds this one's retry too. False if it is too far off. */
const sitsOutStatedReset = Effect.fnUntraced(function* (run: Run, leg: Leg, credential: Credential) {
  while (true) {
    const bench = run.benches(leg.route, credential).find((standing) => run.now < statedEnd(standing))
    if (bench === undefined) return true
    const until = statedEnd(bench)
    if (until - run.now > run.patience) return false
    run.patience -= until - run.now
    yield* waitOut(run, leg, { ...bench, until })
  }
})

const isNewSince = (bench: Bench, seen: ReadonlyArray<Bench>) =>
  !seen.some(({ key, failedAt }) => key === bench.key && failedAt === bench.failedAt)
