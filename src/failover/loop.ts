import * as Effect from "effect/Effect"
import type { CallError } from "../core/errors.ts"
import { LocumEvent } from "../core/events.ts"
import type { Failure } from "../core/failure.ts"
import type { Finish } from "../core/reply.ts"
import { durationLabel, kindLabel } from "../core/wording.ts"
import { type Bench, lastTriedAt, statedEnd, TRIAL_MILLIS } from "../health/bench.ts"
import type { Route } from "../resolve/route.ts"
import { nameOf, waitOut } from "./announce.ts"
import type { Answer } from "./exchange.ts"
import { giveUp } from "./report.ts"
import type { Leg, Run } from "./run.ts"
import type { Admission } from "./standing.ts"
import { type Pass, visit } from "./visit.ts"

interface Answered {
  readonly leg: Leg
  readonly answer: Answer
}

/** A stage either gets an answer, or leaves it to the next. */
type Stage = (run: Run) => Effect.Effect<Answered | undefined, CallError>

/** Takes one call down its chain, and delivers the answer to its outlet. */
export const answer: (run: Run) => Effect.Effect<Finish, CallError> = Effect.fnUntraced(function* (run) {
  const answered =
    (yield* downTheChain(run)) ??
    (yield* despiteGuesses(run)) ??
    (yield* afterStatedResets(run)) ??
    (yield* trialOfFarResets(run))
  if (answered === undefined) return yield* giveUp(run, "exhausted")

  const { route } = answered.leg
  const { events, ending, refusal } = answered.answer
  const finish: Finish = {
    type: "finish",
    reason: ending.reason,
    nativeReason: ending.nativeReason,
    usage: ending.usage,
    native: ending.native,
    provider: route.provider,
    model: route.model,
    attempts: run.attempts
  }
  if (refusal !== undefined)
    yield* run.setup.machinery.emit(LocumEvent.Refused({ route: nameOf(route), reason: refusal }))
  yield* run.setup.outlet.finish(route, events, finish)
  return finish
})

/** From the top, past whatever is benched. */
const downTheChain: Stage = Effect.fnUntraced(function* (run) {
  for (const route of run.setup.chain.routes) {
    if (!run.reach(route)) {
      // An explicit task's own rules aside, only an overflow puts a route out of reach.
      if (run.setup.chain.policy.type !== "explicit") skipTooSmall(run, route)
      continue
    }
    const leg = run.enter(route)
    const obstacle = run.obstacle(route)
    if (obstacle !== undefined) {
      leg.closed = true
      skip(run, leg, obstacle, obstacle.message)
    } else {
      const answer = (yield* visit(run, leg, "obey")) ?? (yield* staysForNearReset(run, leg))
      if (answer !== undefined) return { leg, answer }
      if (!leg.wasSent) skipBenched(run, leg)
    }
    yield* leave(run, leg)
  }
  return undefined
})

/** `fallback.min_switch_reset_seconds`: a throttle that is about to lift is cheaper than a cold cache elsewhere. */
const staysForNearReset = Effect.fnUntraced(function* (run: Run, leg: Leg) {
  const { minSwitchResetSeconds, maxAttempts } = run.setup.chain.rules
  const near = Math.min(minSwitchResetSeconds, leg.route.timeouts.task ?? Infinity) * 1000
  for (let waits = 0; near > 0 && waits < maxAttempts && run.isOpen(leg); waits++) {
    const bench = run.statedBenchOf(leg)
    if (bench?.kind !== "rate_limit" || bench.until - run.now >= near) break
    yield* waitOut(run, leg, bench)
    const answer = yield* visit(run, leg, "ended")
    if (answer !== undefined) return answer
  }
  return undefined
})

/** A call that found every route benched has nothing to lose by trying those whose bench is only a guess. */
const despiteGuesses: Stage = Effect.fnUntraced(function* (run) {
  if (run.legs.some(({ wasSent }) => wasSent)) return undefined
  run.lastResort = "guessed"
  for (const leg of run.legs) {
    const answered = run.isOpen(leg) ? yield* revisit(run, leg, "guessed") : undefined
    if (answered !== undefined) return answered
  }
  return undefined
})

/** With no route left, waits for whichever stated reset comes first, up to `fallback.max_wait_seconds` in all. */
const afterStatedResets: Stage = Effect.fnUntraced(function* (run) {
  // Each round uses up patience or an attempt, even if other calls keep benching a route while this one sleeps.
  while (true) {
    const [next] = run.legs.flatMap((leg) => comeback(run, leg) ?? []).sort((a, b) => a.millis - b.millis)
    if (next === undefined || next.millis > run.patience) return undefined
    run.patience -= next.millis
    if (next.bench !== undefined) yield* waitOut(run, next.leg, next.bench)
    const answered = yield* revisit(run, next.leg, run.lastResort)
    if (answered !== undefined) return answered
  }
})

/** How long until a route is worth another request, if it ever is. Another call may have cleared its bench by now. */
const comeback = (run: Run, leg: Leg): { leg: Leg; bench?: Bench; millis: number } | undefined => {
  if (!run.isOpen(leg)) return undefined
  const { route, spent } = leg
  if (route.credentials.some((credential) => !spent.has(credential) && run.isFree(route, credential, run.lastResort))) {
    return { leg, millis: 0 }
  }
  const bench = run.statedBenchOf(leg)
  return bench && { leg, bench, millis: bench.until - run.now }
}

/** A reset that is too far off to wait for still gets one request a minute, so that a topped-up account recovers. */
const trialOfFarResets: Stage = Effect.fnUntraced(function* (run) {
  for (const leg of run.legs) {
    const pass = run.isOpen(leg) && !leg.wasSent ? dueForTrial(run, leg) : undefined
    if (pass === undefined || (yield* run.setup.machinery.health.claimTrial(pass.seen)) === undefined) continue
    // A trial takes time, in which another route's reset may pass or come near.
    const answered = (yield* revisit(run, leg, "ended", pass)) ?? (yield* afterStatedResets(run))
    if (answered !== undefined) return answered
  }
  return undefined
})

/** The credential that has rested longest, if the whole pool has rested a minute. */
const dueForTrial = (run: Run, { route }: Leg): Pass | undefined => {
  const triedAt = ({ seen }: Pass) => Math.max(...seen.map(lastTriedAt))
  const passes = route.credentials
    .map((credential) => ({ credential, seen: run.benches(route, credential) }))
    .filter(({ seen }) => seen.some((bench) => run.now < statedEnd(bench)))
  if (passes.some((pass) => run.now < triedAt(pass) + TRIAL_MILLIS)) return undefined
  return passes.sort((a, b) => triedAt(a) - triedAt(b))[0]
}

const revisit = Effect.fnUntraced(function* (run: Run, leg: Leg, admission: Admission, only?: Pass) {
  const usedBefore = leg.used
  const answer = yield* visit(run, leg, admission, only)
  if (answer !== undefined) return { leg, answer }
  if (leg.used > usedBefore) yield* leave(run, leg)
  return undefined
})

/** Narrows where the call may go, or ends it. */
const leave = (run: Run, leg: Leg): Effect.Effect<void, CallError> => {
  const { outlet } = run.setup
  const reach = leg.reason && run.reachFrom(leg, leg.reason)
  if (reach === undefined || (outlet.partial !== undefined && !outlet.canContinue)) return giveUp(run, "stopped")
  const before = run.reach
  run.reach = (route) => before(route) && reach(route)
  if (leg.wasSent || run.left === undefined) run.left = leg
  return Effect.void
}

const skip = (run: Run, leg: Leg, reason: Failure, detail: string) => {
  const { provider, model, endpoint } = leg.route
  leg.reason = reason
  run.attempts.push({ provider, model, outcome: "skipped", endpoint, detail })
}

const skipTooSmall = (run: Run, route: Route) => {
  const leg = run.enter(route)
  const message = "its context_length is not known to be larger"
  leg.closed = true
  skip(run, leg, { kind: "context_overflow", message }, message)
}

const skipBenched = (run: Run, leg: Leg) => {
  const bench: Pick<Bench, "kind" | "cause" | "message" | "until"> = run.benchOf(leg.route) ?? beingTried
  const seconds = (bench.until - run.now) / 1000
  const state = seconds > 0 ? `benched for ${durationLabel(seconds)} more` : "being tried by another call"
  skip(run, leg, bench, `${state}, ${kindLabel[bench.kind]}: ${bench.message}`)
}

/** The bench was cleared between losing the trial and asking why. */
const beingTried = { kind: "transient", message: "it has only just recovered", until: 0 } as const
