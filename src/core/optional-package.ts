import * as Effect from "effect/Effect"
import { ConfigError } from "./errors.ts"

/** Loads an optional peer dependency on first use, or says how to install it. */
export const optionalPackage = <A>(name: string, load: () => Promise<A>): Effect.Effect<A, ConfigError> =>
  Effect.tryPromise({
    try: load,
    catch: (cause) =>
      new ConfigError({ message: `This needs the package ${name}. Run: npm install ${name} (${String(cause)})` })
  })
