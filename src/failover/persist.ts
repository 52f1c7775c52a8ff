import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import * as Result from "effect/Result"
import type { Credential } from "../credentials/credential.ts"
import { type Bench, isActive, statedEnd } from "../health/bench.ts"
import { announceReturn, wait, waitOut } from "./announce.ts"
import { attempt, credentialSetback, type Plan } from "./attempt.ts"
import type { Answer } from "./exchange.ts"
import { remedyFor, retryDelay, type Setback } from "./remedy.ts"
import type { Leg, Run } from "./run.ts"
import { type Admission, subjectOf } from "./standing.ts"

/** What holds for every request of one call with one credential. */
interface Terms {
  /** The benches that stood when the credential was chosen. */
  readonly seen: ReadonlyArray<Bench>
  readonly admission: Admission
  readonly hasSpare: () => boolean
  readonly mayRetry: boolean
}

type Outcome = Effect.Effect<Result.Result<Answer, Setback>>

/** Keeps to one credential for as long as a repair or a retry may help, then tells health how it went. */
export const persist: (run: Run, leg: Leg, terms: Terms, plan: Plan) => Outcome = Effect.fnUntraced(
  function* (run, leg, terms, plan) {
    const { machinery, chain, outlet, env } = run.setup
    const { credential } = plan
    const sentUnder = run.benches(leg.route, credential)
    const result = yield* attempt(run, leg, plan)
    if (Result.isSuccess(result)) {
      if (sentUnder.length > 0) yield* machinery.health.succeed(sentUnder)
      yield* announceReturn(run, leg, sentUnder)
      return Result.succeed(result.success)
    }

    const { setback, grant } = result.failure
    const routeRemains = run.hasRouteAfter(leg, setback, terms.admission)
    const remedy = outlet.spoke
      ? "leave"
      : remedyFor(setback, {
          canDropReasoning: !plan.withoutReasoning,
          canRefresh: plan.grant === undefined,
          hasSpareCredential: terms.hasSpare(),
          canRetry: terms.mayRetry && leg.used < chain.rules.maxAttempts,
          routeRemains
        })

    if (remedy === "drop_reasoning") return yield* persist(run, leg, terms, { ...plan, withoutReasoning: true })
    if (remedy === "retry") return yield* (routeRemains ? retrySoon : retryPatiently)(run, leg, terms, plan, setback)
    if (remedy === "refresh" && grant !== undefined) {
      const renewed = yield* Effect.result(machinery.credentials.renew(credential, grant, env))
      if (Result.isFailure(renewed)) return yield* blame(run, leg, terms, plan, credentialSetback(renewed.failure))
      if (renewed.success !== undefined) return yield* persist(run, leg, terms, { ...plan, grant: renewed.success })
    }
    return yield* blame(run, leg, terms, plan, setback)
  }
)

type Sequel = (run: Run, leg: Leg, terms: Terms, plan: Plan, setback: Setback) => Outcome

const blame: Sequel = (run, { route }, { seen }, { credential }, setback) => {
  if (setback.charge === undefined) return Effect.succeed(Result.fail(setback))
  const subject = subjectOf(route, credential, setback.charge)
  const charge = { subject, failure: setback, seen: seen.find(({ key }) => key === subject.key) }
  return Effect.as(run.setup.machinery.health.fail(charge), Result.fail(setback))
}

/**
 * With another route to go to, one call's retries speak for all that failed with it. The others wait for its verdict,
 * and leave if that is a bench, so a burst does not send a struggling provider three times its load.
 */
const retrySoon: Sequel = Effect.fnUntraced(function* (run, leg, terms, plan, setback) {
  const { scouts } = run.setup.machinery
  const isKnownDown = () =>
    run.benches(leg.route, plan.credential).some((bench) => isActive(bench, run.now) && isNewSince(bench, terms.seen))
  if (isKnownDown()) return Result.fail(setback)

  const { key } = subjectOf(leg.route, plan.credential, setback.charge ?? "endpoint")
  const ahead = scouts.ahead(key, leg, run.now)
  const delay = retryDelay(leg.used, run.setup.chain.rules.maxAttempts, true, yield* Random.next)
  const retry = Effect.gen(function* () {
    const from = run.now
    yield* wait(run, leg, setback, Math.min(Math.max(delay, (ahead?.dueAt ?? 0) - from), leg.slack), ahead?.verdict)
    leg.slack -= run.now - from
    if (isKnownDown()) return Result.fail(setback)
    leg.used++
    return yield* persist(run, leg, terms, plan)
  })
  return yield* ahead === undefined ? scouts.lead(key, leg, run.now + leg.slack, retry) : retry
})

const retryPatiently: Sequel = Effect.fnUntraced(function* (run, leg, terms, plan, setback) {
  yield* wait(run, leg, setback, retryDelay(leg.used, run.setup.chain.rules.maxAttempts, false, yield* Random.next))
  if (!(yield* sitsOutStatedReset(run, leg, plan.credential))) return Result.fail(setback)
  leg.used++
  return yield* persist(run, leg, terms, plan)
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
