import * as Effect from "effect/Effect"
import { ConfigError } from "../core/errors.ts"
import type { RouteName } from "../core/events.ts"
import { Settings } from "../resolve/Settings.ts"
import { ActiveChain } from "./ActiveChain.ts"
import { type Pin, readPin } from "./pin.ts"

/**
 * Makes another model the primary from the next call on, and keeps the fallbacks. If that route cannot be used, it
 * fails and nothing changes.
 */
export const switchModel: (to: Pin) => Effect.Effect<RouteName, ConfigError, ActiveChain | Settings> =
  Effect.fnUntraced(function* (to) {
    const active = yield* ActiveChain
    const snapshot = yield* (yield* Settings).current
    const before = active.get()
    const asked = yield* readPin(to)
    if (asked === undefined) return yield* new ConfigError({ message: "Name a provider or a model to switch to." })
    const staysOnProvider = asked.provider === undefined && asked.baseUrl === undefined
    const pin = staysOnProvider ? { ...before.pin, ...asked } : asked
    const selector = { ...before, pin }
    const [{ provider, model, unusable }] = (yield* Effect.fromResult(snapshot.chain(selector))).routes
    if (unusable !== undefined) return yield* new ConfigError({ message: unusable })
    active.set(selector)
    return { provider, model }
  })
