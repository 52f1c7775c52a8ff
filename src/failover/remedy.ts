import type { Failure } from "../core/failure.ts"
import { statedMillis } from "../health/cooldown.ts"

/** What a failure benches: a credential, that credential for this model, or the endpoint for this model. */
export type Charge = "credential" | "credential_for_model" | "endpoint"

/** A failure, and whom it counts against. */
export interface Setback extends Failure {
  readonly charge: Charge | undefined
}

/** Charges a provider's failure. */
export const charged = (failure: Failure): Setback => ({ ...failure, charge: chargeOf(failure) })

const chargeOf = ({ kind, scope }: Failure): Charge | undefined => {
  switch (kind) {
    case "capacity":
    case "auth":
      return scope === "upstream" ? "endpoint" : scope === "model" ? "credential_for_model" : "credential"
    case "rate_limit":
      return scope === "upstream" ? "endpoint" : "credential_for_model"
    case "not_found":
    case "transient":
      return "endpoint"
    case "context_overflow":
    case "content_policy":
    case "bad_request":
      return undefined
  }
}

export const blamesCredential = ({ charge }: Setback): boolean =>
  charge === "credential" || charge === "credential_for_model"

export interface Options {
  readonly canDropReasoning: boolean
  readonly canRefresh: boolean
  readonly hasSpareCredential: boolean
  readonly canRetry: boolean
  readonly routeRemains: boolean
}

/** What to do next on the same route. Only `retry` uses up one of its attempts. */
export type Remedy = "drop_reasoning" | "refresh" | "next_credential" | "retry" | "leave"

export const remedyFor = (setback: Setback, options: Options): Remedy => {
  if (setback.reasoningRejected && options.canDropReasoning) return "drop_reasoning"
  if (blamesCredential(setback)) {
    if (setback.kind === "auth" && options.canRefresh) return "refresh"
    if (options.hasSpareCredential) return "next_credential"
  }
  const mayPass = setback.charge !== undefined && (setback.kind === "transient" || setback.kind === "rate_limit")
  const isSlow = setback.cause === "timeout" && options.routeRemains
  return mayPass && !isSlow && statedMillis(setback) === undefined && options.canRetry ? "retry" : "leave"
}

/** All the waits on one route stay within this while another route remains. */
export const HURRIED_LIMIT_MILLIS = 900
const HURRIED_TOTAL_MILLIS = 450
const PATIENT_FIRST_MILLIS = 500
const PATIENT_MAX_MILLIS = 8_000

/**
 * The wait before retry number `retry` (from 1), doubling each time. While another route remains, all the waits
 * together stay well under a second. `jitter` is from 0 to 1.
 */
export const retryDelay = (retry: number, maxAttempts: number, routeRemains: boolean, jitter: number): number => {
  const retries = maxAttempts - 1
  const full = routeRemains
    ? (HURRIED_TOTAL_MILLIS * 2 ** (retry - 1 - retries)) / (1 - 2 ** -retries)
    : Math.min(PATIENT_FIRST_MILLIS * 2 ** (retry - 1), PATIENT_MAX_MILLIS)
  return Math.round(full * (0.5 + jitter / 2))
}
