import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ConfigError } from "../core/errors.ts"
import type { Profile } from "../providers/profile.ts"

/** Each profile is a service of its own, so that any number of these layers can be merged. */
const PREFIX = "locum/Provider/"

/** Adds a provider, or replaces the one of the same name, for the `Locum.layer` that it is provided to. */
export const layerProvider = (profile: Profile): Layer.Layer<never> =>
  Layer.succeed(Context.Service<never, Profile>(PREFIX + profile.name), profile)

/** Checked as a plugin's are. The Schema is loaded only if there is something to check. */
export const providedProfiles: Effect.Effect<ReadonlyArray<Profile>, ConfigError> = Effect.gen(function* () {
  const given = [...(yield* Effect.context<never>()).mapUnsafe].filter(([key]) => key.startsWith(PREFIX))
  if (given.length === 0) return []
  const { decodeProfile } = yield* Effect.promise(() => import("../providers/profile-schema.ts"))
  return yield* Effect.forEach(given, ([key, profile]) =>
    Effect.mapError(
      decodeProfile(profile),
      ({ message }) => new ConfigError({ message: `Locum.provider ${key.slice(PREFIX.length)}: ${message}` })
    )
  )
})
