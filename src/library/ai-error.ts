import * as AiError from "effect/ai/AiError"
import * as Clock from "effect/Clock"
import * as DateTime from "effect/DateTime"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { LocumError } from "../core/errors.ts"

const originals = new WeakMap<object, LocumError>()

/** Fails with the nearest `AiError`, which is all that `LanguageModel` allows. It keeps Locum's message. */
export const failAsAiError = (method: string, error: LocumError): Effect.Effect<never, AiError.AiError> =>
  Effect.flatMap(Clock.currentTimeMillis, (now) => {
    const aiError = AiError.make({ module: "Locum", method, reason: reasonOf(error, now) })
    originals.set(Object.defineProperty(aiError, "message", { value: error.message }), error)
    return Effect.fail(aiError)
  })

const reasonOf = (error: LocumError, now: number): AiError.AiErrorReason => {
  const description = error.message
  if (error._tag === "ConfigError") return new AiError.InvalidRequestError({ description })
  // Effect would retry most other reasons, and so repeat what was delivered.
  if (error._tag === "PartialOutputError") return new AiError.UnknownError({ description })
  const { retryAt } = error
  switch (error.kind) {
    case "capacity":
      return new AiError.QuotaExhaustedError({ resetAt: retryAt && DateTime.fromDateUnsafe(retryAt) })
    case "rate_limit":
      return new AiError.RateLimitError({ retryAfter: retryAt && Duration.millis(retryAt.getTime() - now) })
    case "transient":
      return new AiError.InternalProviderError({ description })
    case "auth":
      return new AiError.AuthenticationError({ kind: "Unknown", description })
    case "content_policy":
      return new AiError.ContentPolicyError({ description })
    case "not_found":
    case "context_overflow":
    case "bad_request":
      return new AiError.InvalidRequestError({ description })
  }
}

/** Locum's own error behind an `AiError`, or `undefined` if the failure was not Locum's. */
export const errorOf = (error: unknown): LocumError | undefined =>
  AiError.isAiError(error) ? originals.get(error) : undefined

/** Puts Locum's tagged errors in the error channel, for `Effect.catchTag`. Other errors pass as they are. */
export const unwrapErrors = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | LocumError, R> =>
  Effect.mapError(effect, (error) => errorOf(error) ?? error)
