import * as Effect from "effect/Effect"
import { fileStamp } from "../home/files.ts"
import type { Credential } from "./credential.ts"
import { hermesFile, storeFile } from "./paths.ts"

/** The credentials that are saved in a home. */
export interface Stored {
  /**
   * Locum's own, then the API keys of Hermes's `auth.json`. `name` is a profile's name or `custom:<endpoint>`.
   * Pass the route's base URL: Hermes saves most keys with one, and such a key is given only for that same origin.
   */
  readonly pool: (name: string, baseUrl?: string | URL | undefined) => ReadonlyArray<Credential>
  readonly warnings: ReadonlyArray<string>
}

export const nothingStored: Stored = { pool: () => [], warnings: [] }

export const storedFiles = (home: string): Array<string> => [storeFile(home), hermesFile(home)]

const originOf = (url: string | URL | undefined) =>
  url !== undefined && URL.canParse(String(url)) ? new URL(url).origin : undefined

/** Never fails: a file that cannot be used is left as it is, with a warning. */
export const readStored: (home: string) => Effect.Effect<Stored> = Effect.fnUntraced(function* (home: string) {
  if (storedFiles(home).every((file) => fileStamp(file) === "missing")) return nothingStored
  const { readInventory } = yield* Effect.promise(() => import("./inventory.ts"))
  const { items, warnings } = yield* readInventory(home)
  const pool: Stored["pool"] = (name, baseUrl) => {
    const origin = originOf(baseUrl)
    const members = new Map<string, Credential>()
    for (const { pool, credential, onlyFor } of items) {
      const allowed = onlyFor === undefined || (origin !== undefined && originOf(onlyFor) === origin)
      if (pool === name && allowed && !members.has(credential.id)) members.set(credential.id, credential)
    }
    return [...members.values()]
  }
  return { pool, warnings }
})
