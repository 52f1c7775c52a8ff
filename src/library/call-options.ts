import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Effort } from "../core/effort.ts"
import { defined } from "../core/json.ts"
import type { MidStream } from "../resolve/route.ts"

/** What `LanguageModel` has no field for. Each beats the config, and is fitted to whichever route is tried. */
export interface CallOptions {
  /** How hard to think. It is clamped to the levels that the model has. */
  readonly reasoning?: Effort | undefined
  /** The cap on output tokens. */
  readonly maxTokens?: number | undefined
  readonly temperature?: number | undefined
  readonly topP?: number | undefined
  readonly stop?: ReadonlyArray<string> | undefined
  /** Calls with one id stay on one credential. By default a conversation is known by its opening messages. */
  readonly conversation?: string | undefined
  /** What follows when a stream fails after its first text, in place of `fallback.mid_stream`. */
  readonly midStream?: MidStream | undefined
}

export const CurrentCallOptions: Context.Reference<CallOptions> = Context.Reference<CallOptions>("locum/CallOptions", {
  defaultValue: () => ({})
})

/** Sets options for the calls that it is provided to, on top of those already in force. */
export const layerCallOptions = (options: CallOptions): Layer.Layer<never> =>
  Layer.fresh(
    Layer.effect(
      CurrentCallOptions,
      Effect.map(CurrentCallOptions, (outer) => ({ ...outer, ...defined(options) }))
    )
  )
