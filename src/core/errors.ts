import * as Data from "effect/Data"
import type { Kind, TransientCause } from "./failure.ts"
import type { Attempt, ReplyPart } from "./reply.ts"

/** What every failed call reports. The kind and the message lead with the primary's failure. */
export interface CallFailure {
  readonly message: string
  /** Every request and skip, in order. */
  readonly attempts: ReadonlyArray<Attempt>
  /** The earliest time at which a route comes off its bench. */
  readonly retryAt?: Date | undefined
  /** A provider has said when one of the routes will be back. */
  readonly resetStated?: boolean | undefined
}

/** Credit, or a daily or longer quota, is spent. */
export class CapacityError extends Data.TaggedError("CapacityError")<CallFailure> {
  readonly kind = "capacity"
}

/** A per-second, per-minute or concurrency throttle. */
export class RateLimitError extends Data.TaggedError("RateLimitError")<CallFailure> {
  readonly kind = "rate_limit"
}

/** An outage, a failed connection, a timeout or an invalid reply. `reason` says which. */
export class TransientError extends Data.TaggedError("TransientError")<
  CallFailure & { readonly reason?: TransientCause | undefined }
> {
  readonly kind = "transient"
}

/** A credential is missing, wrong, expired or not permitted. */
export class AuthError extends Data.TaggedError("AuthError")<CallFailure> {
  readonly kind = "auth"
}

/** The model or the path is missing or retired. */
export class NotFoundError extends Data.TaggedError("NotFoundError")<CallFailure> {
  readonly kind = "not_found"
}

/** The request is too large for the model. `Locum.compress` makes room. */
export class ContextOverflowError extends Data.TaggedError("ContextOverflowError")<CallFailure> {
  readonly kind = "context_overflow"
}

/** The request was rejected for its content. A model that declines gives a `content-filter` finish instead. */
export class ContentPolicyError extends Data.TaggedError("ContentPolicyError")<CallFailure> {
  readonly kind = "content_policy"
}

/** The request is wrong. */
export class BadRequestError extends Data.TaggedError("BadRequestError")<CallFailure> {
  readonly kind = "bad_request"
}

/** A stream failed after part of its answer was delivered. */
export class PartialOutputError extends Data.TaggedError("PartialOutputError")<
  CallFailure & { readonly kind: Kind; readonly partial: ReadonlyArray<ReplyPart> }
> {}

/** No route could serve an auxiliary task on `auto`. The caller is expected to go on without it. */
export class TaskSkippedError extends Data.TaggedError("TaskSkippedError")<
  CallFailure & { readonly kind: Kind; readonly task: string }
> {}

/** The config cannot be read, or gives no route for the call. */
export class ConfigError extends Data.TaggedError("ConfigError")<{
  /** Complete in itself: it names the file, the line and the fix, where there are such. */
  readonly message: string
  readonly file?: string | undefined
  readonly line?: number | undefined
}> {}

/** One of the home's files could not be locked, read or replaced. What it held is unchanged. */
export class StorageError extends Data.TaggedError("StorageError")<{
  readonly message: string
  readonly file: string
  readonly reason: "lock" | "read" | "write" | "damaged"
}> {}

/** How a call can fail once it has a chain. */
export type CallError =
  | CapacityError
  | RateLimitError
  | TransientError
  | AuthError
  | NotFoundError
  | ContextOverflowError
  | ContentPolicyError
  | BadRequestError
  | PartialOutputError
  | TaskSkippedError

/** What `Locum.errorOf` and `Locum.unwrapErrors` give. */
export type LocumError = CallError | ConfigError
