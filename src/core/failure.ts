export const kinds = [
  "capacity",
  "rate_limit",
  "transient",
  "auth",
  "not_found",
  "context_overflow",
  "content_policy",
  "bad_request"
] as const

export type Kind = (typeof kinds)[number]

/** Which sort of `transient` failure it was. */
export type TransientCause = "server" | "overload" | "connection" | "timeout" | "invalid_reply"

/** Why one attempt failed. Plain data: the failover loop decides what follows from it. */
export interface Failure {
  readonly kind: Kind
  /** The provider's own words, or ours, with no HTML. The loop removes secrets, then shortens it. */
  readonly message: string
  readonly status?: number | undefined
  /** The wait that the reply states. */
  readonly resetSeconds?: number | undefined
  readonly cause?: TransientCause | undefined
  /**
   * Set where the kind alone would blame too much. `model`: the quota or the denial is this model's, not the whole
   * credential's. `upstream`: an aggregator's upstream or a CDN failed, and the credential is not at fault.
   */
  readonly scope?: "model" | "upstream" | undefined
  /** The provider rejected replayed reasoning, so the same request may pass without it. */
  readonly reasoningRejected?: boolean | undefined
}
