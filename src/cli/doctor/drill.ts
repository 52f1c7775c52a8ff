import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Failure, Kind } from "../../core/failure.ts"
import type { Attempt } from "../../core/reply.ts"
import { Failover } from "../../failover/Failover.ts"
import { Health } from "../../health/Health.ts"
import { hurried, probeRequest } from "../probe.ts"
import type { NamedChain } from "./chains.ts"

const SIMULATED = "Simulated by the drill."

export type Fault = Kind | "timeout" | "connection"

export interface Drill {
  readonly name: string
  /** Absent if the call failed. */
  readonly answer: Attempt | undefined
  readonly attempts: ReadonlyArray<Attempt>
  readonly ok: boolean
}

const failureOf = (fault: Fault): Failure =>
  fault === "timeout" || fault === "connection"
    ? { kind: "transient", cause: fault, message: SIMULATED }
    : { kind: fault, message: SIMULATED }

/** Fakes a failure on a chain's primary, and lets the loop do the rest for real. Run it with health in memory. */
export const drill: (
  named: NamedChain,
  fault: Fault,
  seconds: number | undefined
) => Effect.Effect<Drill, never, Failover | Health> = Effect.fnUntraced(function* (named, fault, seconds) {
  const { name, selector } = named
  // One chain's primary may be another's backup.
  yield* Effect.ignore((yield* Health).reset())
  const attempts = yield* Effect.match(
    (yield* Failover).generate({
      selector,
      request: probeRequest,
      drill: failureOf(fault),
      narrow: (whole) => ({
        ...whole,
        routes: Arr.map(whole.routes, (route) => hurried(route, seconds)),
        rules: { ...whole.rules, maxAttempts: 1, maxWaitSeconds: 0 }
      })
    }),
    { onSuccess: ({ finish }) => finish.attempts, onFailure: (error) => ("attempts" in error ? error.attempts : []) }
  )
  const answer = attempts.find(({ outcome }) => outcome === "ok")
  const isOfAnswerer = (attempt: Attempt) => attempt.endpoint === answer?.endpoint && attempt.model === answer?.model
  const backupFailed = attempts.some((attempt) => !attempt.detail?.startsWith(SIMULATED) && !isOfAnswerer(attempt))
  // A pinned job or task may be meant to have nowhere to go. The main chain never is.
  return { name, answer, attempts, ok: !backupFailed && (answer !== undefined || selector.role !== "main") }
})
