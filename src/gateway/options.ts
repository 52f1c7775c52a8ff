import * as Effect from "effect/Effect"
import type { Env } from "../config/config.ts"
import { ConfigError } from "../core/errors.ts"
import { MEGABYTE } from "./node-port.ts"

/** The gateway's own settings. They are read once, at start-up. */
export interface GatewayOptions {
  readonly maxBodyBytes: number
  readonly drainSeconds: number
  /** Further names that it answers to, in lower case. */
  readonly hosts: ReadonlyArray<string>
}

const amount = (env: Env, name: string, usual: number, most: number): Effect.Effect<number, ConfigError> => {
  const value = Number(env[name]?.trim() || usual)
  return value > 0 && value <= most
    ? Effect.succeed(value)
    : Effect.fail(new ConfigError({ message: `${name} must be a number above 0 and at most ${most}.` }))
}

export const gatewayOptions = (env: Env): Effect.Effect<GatewayOptions, ConfigError> =>
  Effect.all({
    // A body becomes one string, and V8's are under 512 MB.
    maxBodyBytes: Effect.map(amount(env, "LOCUM_GATEWAY_MAX_BODY_MB", 64, 500), (mb) => Math.round(mb * MEGABYTE)),
    drainSeconds: amount(env, "LOCUM_GATEWAY_DRAIN_SECONDS", 25, 86_400),
    hosts: Effect.succeed(env.LOCUM_GATEWAY_HOSTS?.toLowerCase().match(/[^\s,]+/g) ?? [])
  })
