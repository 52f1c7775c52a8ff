/** The Layers and functions that an application uses. Start with `Locum.layer()`. */
export * as Locum from "./Locum.ts"

export type { LocumConfig } from "./config/schema.ts"
export type { ApiMode } from "./core/api-mode.ts"
export type { Effort } from "./core/effort.ts"
export {
  AuthError,
  BadRequestError,
  type CallError,
  CapacityError,
  ConfigError,
  ContentPolicyError,
  ContextOverflowError,
  type LocumError,
  NotFoundError,
  PartialOutputError,
  RateLimitError,
  TaskSkippedError,
  TransientError
} from "./core/errors.ts"
export { LocumEvent, type RouteName } from "./core/events.ts"
export type { Kind } from "./core/failure.ts"
export type { Attempt, ReplyPart, Usage } from "./core/reply.ts"
export { describeEvent } from "./core/wording.ts"
export type { Cooldowns } from "./health/cooldown.ts"
export type { AnsweredBy } from "./library/answered-by.ts"
export type { CallOptions } from "./library/call-options.ts"
export type { Compressed, CompressOptions } from "./library/compress.ts"
export type { Pin } from "./library/pin.ts"
export type { Profile } from "./providers/profile.ts"
export type { Traits } from "./providers/traits.ts"
