import * as Effect from "effect/Effect"
import * as Errors from "../core/errors.ts"
import { LocumEvent } from "../core/events.ts"
import type { Failure, Kind } from "../core/failure.ts"
import { durationLabel, kindLabel, routeLabel, shorten } from "../core/wording.ts"
import { statedEnd } from "../health/bench.ts"
import { letsExplicitTaskMove } from "./policy.ts"
import type { Leg, Run } from "./run.ts"

const MAX_ROUTES_IN_MESSAGE = 5
const MAX_FALLBACK_REASON_LENGTH = 120

const errorFor = {
  capacity: Errors.CapacityError,
  rate_limit: Errors.RateLimitError,
  auth: Errors.AuthError,
  not_found: Errors.NotFoundError,
  context_overflow: Errors.ContextOverflowError,
  content_policy: Errors.ContentPolicyError,
  bad_request: Errors.BadRequestError
} satisfies Record<Exclude<Kind, "transient">, unknown>

/** Ends a call with the error that explains it. `stopped`: a failure ruled out going on. */
export const giveUp = (run: Run, how: "exhausted" | "stopped"): Effect.Effect<never, Errors.CallError> => {
  const { chain, outlet, machinery } = run.setup
  const failed = run.legs.flatMap((leg) => (leg.reason ? [{ leg, reason: leg.reason }] : []))
  const { kind, cause } = failed[0]?.reason ?? { kind: "transient" }
  const retryAt = earliestRetry(run)
  const lines = failed.slice(0, MAX_ROUTES_IN_MESSAGE).map(({ leg, reason }, index) => describe(leg, reason, index))
  const lead = lines[0] ?? ""
  if (failed.length > lines.length) lines.push(`And ${failed.length - lines.length} more routes.`)
  if (retryAt !== undefined) lines.push(`Earliest retry in ${durationLabel((retryAt - run.now) / 1000)}.`)
  const failure = {
    message: lines.join("\n"),
    attempts: run.attempts,
    retryAt: retryAt === undefined ? undefined : new Date(retryAt),
    resetStated: run.legs.some(({ route }) => {
      const bench = run.benchOf(route)
      return bench !== undefined && statedEnd(bench) > run.now
    })
  }

  if (outlet.partial !== undefined) {
    const message = `The answer was cut short. ${failure.message}`
    return Effect.fail(new Errors.PartialOutputError({ ...failure, message, kind, partial: outlet.partial }))
  }
  const error =
    kind === "transient" ? new Errors.TransientError({ ...failure, reason: cause }) : new errorFor[kind](failure)
  const { policy } = chain
  if (policy.type === "main" || how === "stopped" || kind === "context_overflow") return Effect.fail(error)
  // An explicit task that may not leave its provider has had no fallbacks to exhaust.
  const wasHeldBack = policy.type === "explicit" && !letsExplicitTaskMove({ kind, cause })
  const warning = LocumEvent.Exhausted({ task: policy.task, reason: lead.replace(/\.$/, "") })
  return Effect.andThen(
    wasHeldBack ? Effect.void : machinery.emit(warning),
    Effect.fail(
      policy.type === "explicit" ? error : new Errors.TaskSkippedError({ ...failure, kind, task: policy.task })
    )
  )
}

const describe = ({ route, wasSent, closed }: Leg, { kind, status, message }: Failure, index: number) => {
  const what =
    closed && !wasSent ? "was skipped" : `is ${kindLabel[kind]}${status && status > 299 ? ` (${status})` : ""}`
  const why = index === 0 ? message : shorten(message, MAX_FALLBACK_REASON_LENGTH)
  return `${index === 0 ? "" : "Then "}${routeLabel(route)} ${what}: ${why}`
}

/** Of the routes that this call could use again. */
const earliestRetry = (run: Run): number | undefined => {
  const times = run.legs
    .filter(({ route }) => run.reach(route))
    .map(({ route }) => run.benchOf(route)?.until ?? 0)
    .filter((until) => until > run.now)
  return times.length === 0 ? undefined : Math.min(...times)
}
