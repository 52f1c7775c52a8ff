import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { parseObject } from "../core/json.ts"
import { StorageError } from "../core/errors.ts"
import { fingerprint } from "../core/fingerprint.ts"
import { readText } from "../home/files.ts"
import type { KeyCredential } from "./credential.ts"
import { keyCredential } from "./describe.ts"
import { isToken, numberAt, textAt } from "./fields.ts"
import { hermesFile } from "./paths.ts"

interface HermesKey {
  readonly pool: string
  readonly label: string
  readonly credential: KeyCredential
  readonly onlyFor: string | undefined
}

const priorityOf = (entry: unknown) => numberAt(entry, "priority") ?? 0

const keyOf = (pool: string, entry: unknown): Array<HermesKey> => {
  const secret = textAt(entry, "access_token")?.trim() ?? ""
  // Using one of Hermes's logins would spend its refresh token.
  const isKey = (textAt(entry, "auth_type") ?? "api_key") === "api_key" && textAt(entry, "refresh_token") === undefined
  // Older versions saved copies of variables and config values, which outlive a change to the original.
  const isCopy = /^(env:|config:|model_config$|gh_cli$)/.test(textAt(entry, "source") ?? "")
  if (!isKey || isCopy || !isToken(secret)) return []
  const label = textAt(entry, "label") ?? textAt(entry, "id") ?? fingerprint(secret, 8)
  const credential = keyCredential(secret, `key ${label} (auth.json)`)
  return [{ pool, label, credential, onlyFor: textAt(entry, "base_url") }]
}

/** The API keys in the `credential_pool` of Hermes's `auth.json`, each pool in order of priority. */
export const readHermesKeys: (home: string) => Effect.Effect<ReadonlyArray<HermesKey>, StorageError> =
  Effect.fnUntraced(function* (home: string) {
    const file = hermesFile(home)
    const json = parseObject((yield* readText(file)) ?? "{}")
    if (json === undefined) {
      const message = `${file} is not a JSON object, so its keys are not used.`
      return yield* new StorageError({ file, reason: "damaged", message })
    }
    const pools = Predicate.isObject(json.credential_pool) ? Object.entries(json.credential_pool) : []
    return pools.flatMap(([pool, entries]) =>
      Array.isArray(entries)
        ? entries.toSorted((a, b) => priorityOf(a) - priorityOf(b)).flatMap((entry) => keyOf(pool, entry))
        : []
    )
  })
