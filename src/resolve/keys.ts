import * as Redacted from "effect/Redacted"
import type { Entry } from "../config/config.ts"
import { braced, unresolved, variable } from "../config/variables.ts"
import type { Credential } from "../credentials/credential.ts"
import { commandCredential, keyCredential } from "../credentials/describe.ts"
import type { Profile } from "../providers/profile.ts"
import type { Context } from "./context.ts"

/** Credentials that were found, and why others that were named cannot be used. */
export interface Found {
  readonly credentials: ReadonlyArray<Credential>
  readonly problems: ReadonlyArray<string>
}

export const nothingFound: Found = { credentials: [], problems: [] }

const PLACEHOLDER =
  /^(changeme|your[-_][\w-]{0,40}(key|token)([-_]here)?|<.*>|placeholder|example|dummy|no-key-required|null|none)$/i
/** These come along when a key is copied from a web page. */
const INVISIBLE = /[\u200b-\u200d\u2060\ufeff]/g
const STRAY_QUOTE = /^["'‘“]|["'’”]$/

export const together = (all: ReadonlyArray<Found>): Found => ({
  credentials: all.flatMap((found) => found.credentials),
  problems: all.flatMap((found) => found.problems)
})

export const isEmpty = (found: Found): boolean => found.credentials.length === 0 && found.problems.length === 0

export const only = (...credentials: ReadonlyArray<Credential>): Found => ({ credentials, problems: [] })

export const problem = (message: string): Found => ({ credentials: [], problems: [message] })

const readKey = (text: string, source: string, bearer?: boolean): Found => {
  const key = text.replace(INVISIBLE, "").trim()
  const reference = unresolved(braced(key))
  if (reference !== undefined) return problem(`${source} ${reference}`)
  if (STRAY_QUOTE.test(key))
    return problem(`${source} begins or ends with a quote. Pair it with a straight one, or remove it.`)
  return /^[ -~]+$/.test(key)
    ? only(keyCredential(key, source, { bearer }))
    : problem(`${source} holds a line break or a character that a header cannot carry. Copy the key again.`)
}

/** `NAME`, then `NAME_2`, `NAME_3` and so on up to the first gap. */
export const keysIn = ({ env, sourceOf }: Context, name: string, bearer?: boolean): Found => {
  const found: Array<Found> = []
  for (let number = 1; ; number++) {
    const numbered = number === 1 ? name : `${name}_${number}`
    const value = variable(env, numbered)
    if (value !== undefined) found.push(readKey(value, sourceOf(numbered), bearer))
    else if (number > 1) return together(found)
  }
}

/** The pool under the first of a provider's variables that is set to more than a placeholder. */
export const providerKeys = (
  context: Context,
  profile: Profile,
  names: ReadonlyArray<string> = profile.env_vars ?? []
): Found & { readonly variable?: string } => {
  for (const name of names) {
    if (PLACEHOLDER.test(variable(context.env, name) ?? "")) continue
    const found = keysIn(context, name, profile.bearer_env_vars?.includes(name))
    if (!isEmpty(found)) return { ...found, variable: name }
  }
  return nothingFound
}

const namedKeys = (context: Context, name: string, at: string): Found => {
  const found = keysIn(context, name)
  if (!isEmpty(found)) return found
  // People paste the key itself here, so what does not look like a name is not repeated.
  return /^([A-Z_][A-Z\d_]*|[A-Za-z_]{1,24})$/.test(name)
    ? problem(`${at} names ${name}, which is not set. Set it in .env or the environment.`)
    : problem(`${at} does not name a variable that is set. It takes a variable's name; a key goes in api_key.`)
}

/** What an entry itself names: `key_cmd`, else `api_key`, else `key_env`. Only a server of one's own takes a placeholder. */
export const ownKeys = (context: Context, entry: Entry, atVendor: boolean = false): Found => {
  const at = (field: string) => entry.origin[field] ?? entry.at
  if (entry.key_cmd !== undefined) return only(commandCredential(Redacted.value(entry.key_cmd), at("key_cmd")))
  const inline = entry.api_key?.map(Redacted.value) ?? []
  const isPlaceholder = (atVendor || entry.key_env !== undefined) && inline.every((key) => PLACEHOLDER.test(key))
  if (inline.length === 0 || isPlaceholder) {
    return together((entry.key_env ?? []).map((name) => namedKeys(context, name, at("key_env"))))
  }
  const name = inline.find((key) => /^[A-Z][A-Z\d_]*_(KEY|TOKEN)$/.test(key) && variable(context.env, key))
  if (name !== undefined) return problem(`${at("api_key")} holds a variable's name. Write key_env: ${name} instead.`)
  return together(inline.map((key, index) => readKey(key, at("api_key") + (inline.length > 1 ? ` #${index + 1}` : ""))))
}
