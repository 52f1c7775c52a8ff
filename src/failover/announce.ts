import * as Effect from "effect/Effect"
import { LocumEvent, type RouteName } from "../core/events.ts"
import type { Failure } from "../core/failure.ts"
import type { Bench } from "../health/bench.ts"
import type { Leg, Run } from "./run.ts"

/** Events get the two names alone, never a route with its credentials. */
export const nameOf = ({ provider, model }: RouteName): RouteName => ({ provider, model })

/** Says that the call is moving to this route, unless it is only keeping to the backup that the last call used. */
export const announceMove = (run: Run, to: Leg): Effect.Effect<void> => {
  const from = run.left
  run.left = undefined
  if (from?.reason === undefined || to.route.place === "primary" || from === to) return Effect.void
  const { chain, machinery } = run.setup
  if (!from.wasSent && machinery.lastUsed.get(chain) === to.route) return Effect.void
  machinery.lastUsed.set(chain, to.route)
  const rest = (run.benchOf(from.route)?.until ?? 0) - run.now
  return machinery.emit(
    LocumEvent.Switched({
      from: nameOf(from.route),
      to: nameOf(to.route),
      kind: from.reason.kind,
      reason: from.reason.message,
      retryInSeconds: rest > 0 ? rest / 1000 : undefined
    })
  )
}

/** Says that a route is back, if it answered from under a bench or the chain had moved past it. */
export const announceReturn = (run: Run, leg: Leg, seen: ReadonlyArray<Bench>): Effect.Effect<void> => {
  const { chain, machinery } = run.setup
  const last = machinery.lastUsed.get(chain)
  const hadMovedPast = last !== undefined && chain.routes.indexOf(last) > chain.routes.indexOf(leg.route)
  // A request from before the failure proves nothing.
  const isBack = last === undefined ? seen.length > 0 : hadMovedPast && run.benchOf(leg.route) === undefined
  if (!isBack) return Effect.void
  machinery.lastUsed.set(chain, leg.route)
  return machinery.emit(LocumEvent.Returned({ route: nameOf(leg.route) }))
}

/** Sleeps, unless `sooner` ends first, and says so beforehand. */
export const wait = (
  run: Run,
  leg: Leg,
  why: Pick<Failure, "kind" | "message">,
  millis: number,
  sooner?: Effect.Effect<void>
): Effect.Effect<void> => {
  if (millis <= 0) return Effect.void
  const { emit, health } = run.setup.machinery
  const event = { route: nameOf(leg.route), kind: why.kind, reason: why.message, seconds: millis / 1000 }
  const sleep = sooner ? Effect.raceFirst(sooner, Effect.sleep(millis)) : Effect.sleep(millis)
  return emit(LocumEvent.Waiting(event)).pipe(Effect.andThen(sleep), Effect.andThen(health.sync))
}

/** Sleeps until a bench has ended. A timer can fire a moment before the clock agrees. */
export const waitOut = (run: Run, leg: Leg, bench: Bench): Effect.Effect<void> =>
  Effect.andThen(
    wait(run, leg, bench, bench.until - run.now),
    Effect.whileLoop({
      while: () => run.now < bench.until,
      body: () => Effect.sleep(bench.until - run.now),
      step: () => {}
    })
  )
