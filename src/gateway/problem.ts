import type { CallError, LocumError } from "../core/errors.ts"
import type { Kind } from "../core/failure.ts"
import type { Headers } from "../core/http.ts"
import type { Attempt } from "../core/reply.ts"

/** Why a request gets no answer, in no protocol's shape. */
export interface Problem {
  readonly status: number
  /** OpenAI's code where it has one, since clients act on those. */
  readonly code: string
  readonly message: string
  /** The request's field that is at fault. */
  readonly param?: string | undefined
  readonly retryAt?: Date | undefined
  readonly attempts?: ReadonlyArray<Attempt> | undefined
  readonly headers?: Headers | undefined
}

export const INVALID: Pick<Problem, "status" | "code"> = { status: 400, code: "invalid_request" }

/** On this, Anthropic's SDK sends the whole conversation again. */
export const THREAD_LOST: Pick<Problem, "status" | "code"> = { status: 404, code: "thread_not_found" }

export const OVERFLOW_CODE = "context_length_exceeded"

/** A provider's 401 or 404 becomes 502, or clients would blame the gateway's token or the model name they sent. */
const byKind: Record<Kind, Pick<Problem, "status" | "code">> = {
  capacity: { status: 429, code: "insufficient_quota" },
  rate_limit: { status: 429, code: "rate_limit_exceeded" },
  transient: { status: 503, code: "upstream_unavailable" },
  auth: { status: 502, code: "upstream_credential_rejected" },
  not_found: { status: 502, code: "upstream_model_not_found" },
  context_overflow: { status: 400, code: OVERFLOW_CODE },
  content_policy: { status: 400, code: "content_policy_violation" },
  bad_request: INVALID
}

const isLimit = ({ outcome }: Attempt) => outcome === "capacity" || outcome === "rate_limit"

const fromCallError = ({ kind, message, attempts, retryAt, resetStated }: CallError): Problem => {
  const { status, code } = byKind[kind]
  if (status === 400) {
    // Clients recover from these by matching the provider's own words.
    const words = attempts.find(({ outcome }) => outcome === kind)?.detail
    return { status, code, message: words ?? message, attempts }
  }
  const waitingHelps = status !== 429 && retryAt !== undefined && (resetStated || attempts.some(isLimit))
  return { ...(waitingHelps ? byKind.rate_limit : byKind[kind]), message, retryAt, attempts }
}

export const problemOf = (error: LocumError): Problem =>
  error._tag === "ConfigError" ? { status: 500, code: "gateway_config", message: error.message } : fromCallError(error)
