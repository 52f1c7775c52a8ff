import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Profile } from "../providers/profile.ts"

/** Each profile is a service of its own, so that any number of these layers can be merged. */
const PREFIX = "locum/Provider/"

/** Adds a provider, or replaces the one of the same name, for the `Locum.layer` that it is provided to. */
export const layerProvider = (profile: Profile): Layer.Layer<never> =>
  Layer.succeed(Context.Service<never, Profile>(PREFIX + profile.name), profile)

export const providedProfiles: Effect.Effect<ReadonlyArray<Profile>> = Effect.map(Effect.context<never>(), (context) =>
  [...context.mapUnsafe].flatMap(([key, service]): Array<Profile> => (key.startsWith(PREFIX) ? [service] : []))
)
