import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { readdir } from "node:fs/promises"
import { join } from "node:path"
import type { Profile } from "./profile.ts"

export interface Plugins {
  readonly profiles: ReadonlyArray<Profile>
  /** One for each plugin that was skipped, with its file and the cause. */
  readonly warnings: ReadonlyArray<string>
}

/** The profiles under `<home>/plugins/model-providers/`, in order of folder name. */
export const loadPlugins = (home: string): Effect.Effect<Plugins> =>
  Effect.promise(async () => {
    const root = join(home, "plugins", "model-providers")
    let names: ReadonlyArray<string>
    try {
      const entries = await readdir(root, { withFileTypes: true })
      names = entries.filter((entry) => !entry.isFile() && !/^[._]/.test(entry.name)).map((entry) => entry.name)
    } catch (cause) {
      const missing = Predicate.hasProperty(cause, "code") && cause.code === "ENOENT"
      return { profiles: [], warnings: missing ? [] : [`Skipped the plugins in ${root}: ${String(cause)}`] }
    }
    if (names.length === 0) return { profiles: [], warnings: [] }
    const { readPlugin } = await import("./plugin-reader.ts")
    const results = await Promise.all(names.toSorted().map((name) => readPlugin(join(root, name))))
    return {
      profiles: results.flatMap((result) => (result._tag === "Success" ? [result.success] : [])),
      warnings: results.flatMap((result) => (result._tag === "Failure" ? [result.failure] : []))
    }
  })
