import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { StorageError } from "../core/errors.ts"
import type { Benches } from "./bench.ts"

/** Where processes share their benches. */
export class HealthStore extends Context.Service<
  HealthStore,
  {
    /** The latest that is known. Every call runs it, so it makes no round trip. An unchanged value is the same map. */
    readonly current: Effect.Effect<Benches>
    /** Applies a change atomically, perhaps more than once. `current` then includes it. */
    readonly modify: (change: (benches: Benches) => Benches) => Effect.Effect<void, StorageError>
  }
>()("locum/HealthStore") {}

/** Shares nothing beyond the layer. */
export const layerMemoryStore: Layer.Layer<HealthStore> = Layer.sync(HealthStore, () => {
  let benches: Benches = new Map()
  return {
    current: Effect.sync(() => benches),
    modify: (change) => Effect.sync(() => void (benches = change(benches)))
  }
})
