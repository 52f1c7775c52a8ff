import * as Effect from "effect/Effect"
import { blankEntry } from "../config/config.ts"
import type { Profile } from "../providers/profile.ts"
import type { Context } from "../resolve/context.ts"
import { findTarget, nameOf, unknownProvider } from "../resolve/names.ts"
import type { Settings } from "../resolve/Settings.ts"
import { UsageError } from "./failure.ts"
import { currentSettings } from "./runtime.ts"

/** What a provider's name on the command line stands for. */
export interface Named {
  /** As routes and benches have it. */
  readonly name: string
  /** As a config entry must have it: `custom:<name>` where the bare name would mean a built-in provider. */
  readonly written: string
  /** As the credential store has it. */
  readonly pool: string
  /** Absent for a custom endpoint, named or not. */
  readonly profile: Profile | undefined
}

/** Reads a name as the resolver does, aliases and the config's own endpoints included. */
export const findProvider: (given: string) => Effect.Effect<Named, UsageError, Settings> = Effect.fnUntraced(
  function* (given) {
    const snapshot = yield* currentSettings
    const context: Context = { ...snapshot, home: undefined, sourceOf: String, declaredEntry: () => undefined }
    const target = findTarget(context, given)
    if (target === undefined) {
      const message = unknownProvider(context, { ...blankEntry("PROVIDER"), provider: given })
      return yield* new UsageError({ message })
    }
    const name = nameOf(target)
    const pool = target.type === "endpoint" ? `custom:${name}` : name
    const written = findTarget(context, name)?.type === target.type ? name : pool
    return { name, written, pool, profile: target.type === "profile" ? target.profile : undefined }
  }
)
