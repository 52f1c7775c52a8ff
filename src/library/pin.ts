import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Redacted from "effect/Redacted"
import { type ApiMode, apiModes } from "../core/api-mode.ts"
import { ConfigError } from "../core/errors.ts"
import type { Pin as RoutePin } from "../resolve/route.ts"
import { Settings } from "../resolve/Settings.ts"

/** A route that the caller chooses: `provider:model`, an alias, a model of the current provider, or these fields. */
export type Pin = string | PinFields

/** The config's spellings are read too: an entry fits this type, and must not lose its endpoint on the way. */
interface PinFields {
  readonly provider?: string | undefined
  readonly model?: string | undefined
  readonly baseUrl?: string | undefined
  readonly apiKey?: string | Redacted.Redacted<string> | undefined
  readonly apiMode?: ApiMode | undefined
  readonly base_url?: PinFields["baseUrl"]
  readonly api_key?: PinFields["apiKey"]
  readonly api_mode?: PinFields["apiMode"]
}

/** Gives `undefined` for a pin that names nothing. As in the config, a blank value is unset. */
export const readPin = (pin: Pin | undefined): Effect.Effect<RoutePin | undefined, never, Settings> => {
  if (!pin) return Effect.undefined
  if (typeof pin === "string") return Settings.use(({ current }) => Effect.map(current, (now) => now.parseModel(pin)))
  const key = pin.apiKey ?? pin.api_key
  const fields = {
    provider: pin.provider,
    model: pin.model,
    baseUrl: pin.baseUrl ?? pin.base_url,
    apiKey: key && (Redacted.isRedacted(key) ? key : Redacted.make(key)),
    apiMode: pin.apiMode ?? pin.api_mode
  }
  const set = Record.filter(fields, Boolean) as RoutePin
  if (set.apiMode !== undefined && !apiModes.includes(set.apiMode)) {
    return Effect.die(new ConfigError({ message: `A pin's apiMode must be one of ${apiModes.join(", ")}.` }))
  }
  return Effect.succeed(Object.keys(set).length > 0 ? set : undefined)
}
