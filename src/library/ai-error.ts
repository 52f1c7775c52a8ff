import * as AiError from "effect/ai/AiError"
import type * as LanguageModel from "effect/ai/LanguageModel"
import * as Clock from "effect/Clock"
import * as DateTime from "effect/DateTime"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { LocumError } from "../core/errors.ts"
import type { ReplyEvent, ReplyPart } from "../core/reply.ts"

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
  // These two reasons have no description, and an error that is logged as JSON or sent by RPC has only its reason.
  const metadata = { locum: { description } }
  switch (error.kind) {
    case "capacity":
      return new AiError.QuotaExhaustedError({ resetAt: retryAt && DateTime.fromDateUnsafe(retryAt), metadata })
    case "rate_limit":
      return new AiError.RateLimitError({ retryAfter: retryAt && Duration.millis(retryAt.getTime() - now), metadata })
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

/** The error for a call to a tool that was not offered, if there is one and the caller does not judge calls itself. */
export const unknownTool = (
  method: string,
  { tools, toolCallValidation }: LanguageModel.ProviderOptions,
  parts: ReadonlyArray<ReplyPart | ReplyEvent>
): AiError.AiError | undefined => {
  if (toolCallValidation === "deferred") return undefined
  for (const part of parts) {
    if (part.type !== "tool-call" || tools.some(({ name }) => name === part.name)) continue
    const reason = new AiError.ToolNotFoundError({ toolName: part.name, availableTools: tools.map(({ name }) => name) })
    return AiError.make({ module: "Locum", method, reason })
  }
  return undefined
}

/** Locum's own error behind an `AiError`, or `undefined` if the failure was not Locum's. */
export const errorOf = (error: unknown): LocumError | undefined =>
  AiError.isAiError(error) ? originals.get(error) : undefined

/** Puts Locum's tagged errors in the error channel, for `Effect.catchTag`. Other errors pass as they are. */
export const unwrapErrors = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | LocumError, R> =>
  Effect.mapError(effect, unwrap)

/** The same for a stream, and `Stream.catchTag`. */
export const unwrapStreamErrors = <A, E, R>(stream: Stream.Stream<A, E, R>): Stream.Stream<A, E | LocumError, R> =>
  Stream.mapError(stream, unwrap)

const unwrap = <E>(error: E) => errorOf(error) ?? error
