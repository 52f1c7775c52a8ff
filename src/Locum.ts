import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import type { ConfigError } from "./core/errors.ts"
import type { LocumEvent } from "./core/events.ts"
import { Events } from "./failover/Events.ts"
import type { Failover } from "./failover/Failover.ts"
import { ActiveChain, parentOf } from "./library/ActiveChain.ts"
import { layerModel, type Model } from "./library/model.ts"
import { type Pin, readPin } from "./library/pin.ts"
import type { Selector } from "./resolve/route.ts"
import type { Settings } from "./resolve/Settings.ts"
import { layerRuntime, type Runtime, type RuntimeOptions } from "./runtime/layer.ts"

export { errorOf, unwrapErrors, unwrapStreamErrors } from "./library/ai-error.ts"
export { answeredBy } from "./library/answered-by.ts"
export { layerCallOptions as options } from "./library/call-options.ts"
export { compress } from "./library/compress.ts"
export { switchModel } from "./library/switch-model.ts"
export { layerRedis as redis } from "./runtime/layer.ts"
export { layerProvider as provider } from "./runtime/provided-profiles.ts"

/** What `Locum.layer` takes. */
export type Options = RuntimeOptions

/** All that `Locum.layer` provides: `LanguageModel`, and what the rest of this module needs. */
export type Services = Model | Runtime

const main: Selector = { role: "main" }

/** `LanguageModel` on the main chain. It needs nothing else provided. */
export const layer = (options?: Options): Layer.Layer<Services, ConfigError> =>
  Layer.provideMerge(layerModel(Effect.succeed(() => main)), layerRuntime(options))

/** Swaps `LanguageModel` for another chain, inside `Locum.layer`, and shares its health and connections. */
export type ChainLayer = Layer.Layer<Model, never, Failover | Settings | ActiveChain>

const under = (pin: Pin | undefined, select: (parent: Selector | undefined) => Selector): ChainLayer =>
  layerModel(
    Effect.zipWith(ActiveChain, readPin(pin), (outer, read) => () => ({ ...select(parentOf(outer)), pin: read }))
  )

/** The chain of an auxiliary task, such as `title_generation`. */
export const task = (name: string, pin?: Pin): ChainLayer =>
  under(pin, (parent) => ({ role: "task", task: name, parent }))

/** A sub-agent's chain: its parent's, unless `delegation` or `pin` names a route. */
export const delegate = (pin?: Pin): ChainLayer => under(pin, (parent) => ({ role: "delegate", parent }))

/** A scheduled job's chain. A job with a `pin` has no fallbacks. */
export const cron = (pin?: Pin): ChainLayer => under(pin, () => ({ role: "cron" }))

/** The same chain, but `switchModel` inside it moves only the calls made there. */
export const conversation = (): ChainLayer => layerModel(Effect.map(ActiveChain, (outer) => outer.get))

/** Every event from the moment the stream is run. */
export const events: Stream.Stream<LocumEvent, never, Events> = Stream.unwrap(
  Effect.map(Events, ({ stream }) => stream)
)
