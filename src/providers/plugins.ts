import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { readdir } from "node:fs/promises"
import { join } from "node:path"
import { fileStamp } from "../home/files.ts"
import type { Profile } from "./profile.ts"

export interface Plugins {
  readonly profiles: ReadonlyArray<Profile>
  /** One for each plugin that was skipped, with its file and the cause. */
  readonly warnings: ReadonlyArray<string>
}

/** The profiles under `<home>/plugins/model-providers/`, in order of folder name. */
export const loadPlugins = Effect.fnUntraced(function* (home: string): Effect.fn.Return<Plugins> {
  const root = join(home, "plugins", "model-providers")
  if (fileStamp(root) === "missing") return { profiles: [], warnings: [] }
  const listed = yield* Effect.result(Effect.tryPromise(() => readdir(root, { withFileTypes: true })))
  if (Result.isFailure(listed)) {
    return { profiles: [], warnings: [`Skipped the plugins in ${root}: ${String(listed.failure.cause)}`] }
  }
  const names = listed.success.filter((entry) => !entry.isFile() && !/^[._]/.test(entry.name)).map(({ name }) => name)
  if (names.length === 0) return { profiles: [], warnings: [] }
  const { readPlugin } = yield* Effect.promise(() => import("./plugin-reader.ts"))
  const [profiles, warnings] = yield* Effect.partition(names.toSorted(), (name) => readPlugin(join(root, name)))
  return { profiles, warnings }
})
