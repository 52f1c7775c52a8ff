import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ConfigError } from "../core/errors.ts"
import { ProfileSchema } from "../providers/profile-schema.ts"
import type { Profile } from "../providers/profile.ts"

const decode = Schema.decodeUnknownEffect(ProfileSchema, { errors: "all", onExcessProperty: "error" })

export const decodeProfile = (name: string, profile: unknown): Effect.Effect<Profile, ConfigError> =>
  Effect.mapError(decode(profile), ({ message }) => new ConfigError({ message: `Locum.provider ${name}: ${message}` }))
