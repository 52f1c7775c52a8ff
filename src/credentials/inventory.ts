import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type { StorageError } from "../core/errors.ts"
import { fingerprint } from "../core/fingerprint.ts"
import { owners, readBorrowed } from "./borrowed.ts"
import type { Credential } from "./credential.ts"
import { keyCredential } from "./describe.ts"
import { readHermesKeys } from "./hermes.ts"
import { supportedRoute } from "./restrictions.ts"
import { type Entry, readStore, type Tokens } from "./store.ts"

/** One saved credential, of Locum's or of Hermes's. */
export interface Item {
  readonly pool: string
  readonly label: string
  readonly credential: Credential
  /** Absent for one of Hermes's. */
  readonly entry?: Entry
  /** A login's tokens, if they can be read. */
  readonly tokens?: Tokens | undefined
  /** The base URL that it was saved with. It must go to no other origin. */
  readonly onlyFor?: string | undefined
}

export const idOf = (entry: Entry): string => (entry.type === "key" ? fingerprint(Redacted.value(entry.key)) : entry.id)

export const itemOf: (entry: Entry) => Effect.Effect<Item> = Effect.fnUntraced(function* (entry: Entry) {
  const { pool, label } = entry
  if (entry.type === "key") {
    return { pool, label, entry, credential: keyCredential(Redacted.value(entry.key), `key ${label}`) }
  }
  const owner = owners.get(pool)
  const tokens =
    entry.type === "login"
      ? entry.tokens
      : owner && (yield* Effect.orElseSucceed(readBorrowed(owner, entry.file), () => undefined))
  const credential: Credential = {
    type: "login",
    id: entry.id,
    source: `login ${label}`,
    provider: pool,
    expiresAt: tokens?.expiresAt,
    borrowed: entry.type === "borrowed",
    hint: supportedRoute(pool)
  }
  return { pool, label, entry, tokens, credential }
})

/** Locum's own credentials, then Hermes's keys, with a warning for a file that cannot be used. */
export const readInventory: (
  home: string
) => Effect.Effect<{ readonly items: ReadonlyArray<Item>; readonly warnings: ReadonlyArray<string> }> =
  Effect.fnUntraced(function* (home: string) {
    const warnings: Array<string> = []
    const warn = (error: StorageError) =>
      Effect.as(
        Effect.sync(() => warnings.push(error.message)),
        []
      )
    const own = yield* Effect.forEach(yield* Effect.catch(readStore(home), warn), itemOf)
    const hermes = yield* Effect.catch(readHermesKeys(home), warn)
    return { items: [...own, ...hermes], warnings }
  })
