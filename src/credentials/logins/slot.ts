import * as Effect from "effect/Effect"
import type { StorageError } from "../../core/errors.ts"
import { owners, readBorrowed, updateBorrowed } from "../borrowed.ts"
import type { LoginCredential } from "../credential.ts"
import { storeFile } from "../paths.ts"
import { type Entry, readStore, type Tokens, updateStore } from "../store.ts"

/** The one place where a login's tokens are kept. */
export interface Slot {
  readonly file: string
  /** Held for a whole refresh. It is not the store's lock, so that one slow vendor holds up no other. */
  readonly lock: string
  readonly tokens: Tokens
  /** Does nothing if the login has been removed. */
  readonly update: (change: (tokens: Tokens) => Tokens) => Effect.Effect<void, StorageError>
}

/** Gives `undefined` if the user, or the login's owner, has signed out. */
export const openSlot: (home: string, credential: LoginCredential) => Effect.Effect<Slot | undefined, StorageError> =
  Effect.fnUntraced(function* (home, { id, provider }) {
    const isIt = (entry: Entry) => entry.type !== "key" && entry.id === id && entry.pool === provider
    const entry = (yield* readStore(home)).find(isIt)
    if (entry?.type === "login") {
      const update: Slot["update"] = (change) =>
        updateStore(home, (entries) =>
          Effect.succeed(
            entries.map((each) =>
              each.type === "login" && isIt(each) ? { ...each, tokens: change(each.tokens) } : each
            )
          )
        )
      return { file: storeFile(home), lock: `${storeFile(home)}.${id}`, tokens: entry.tokens, update }
    }
    const owner = owners.get(provider)
    if (entry?.type !== "borrowed" || owner === undefined) return undefined
    const { file } = entry
    const tokens = yield* readBorrowed(owner, file)
    const update: Slot["update"] = (change) => updateBorrowed(owner, file, change)
    // The lock is beside the owner's file, as several homes may have adopted it.
    return tokens && { file, lock: `${file}.locum`, tokens, update }
  })
