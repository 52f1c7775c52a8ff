import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import { homedir } from "node:os"
import { resolve } from "node:path"
import { parseObject } from "../core/json.ts"
import { StorageError } from "../core/errors.ts"
import { readText, replaceText } from "../home/files.ts"
import type { Env } from "./credential.ts"
import { numberAt, textAt, valueAt } from "./fields.ts"
import type { Tokens } from "./store.ts"

/** Another program whose login can be borrowed, and how it keeps that login. */
export interface Owner {
  readonly name: string
  readonly command: string
  readonly file: (env: Env) => string
  /** The key that holds the tokens, if they are not at the top. */
  readonly section?: string
  /** The expiry is in epoch milliseconds. */
  readonly fields: { readonly access: string; readonly refresh: string; readonly expiresAt: string }
}

const userFolder = (env: Env, name: string) => resolve(env.HOME || homedir(), name)
const googleFields = { access: "access_token", refresh: "refresh_token", expiresAt: "expiry_date" }

export const owners: ReadonlyMap<string, Owner> = new Map<string, Owner>([
  [
    "anthropic",
    {
      name: "Claude Code",
      command: "claude",
      file: (env) => resolve(env.CLAUDE_CONFIG_DIR || userFolder(env, ".claude"), ".credentials.json"),
      section: "claudeAiOauth",
      fields: { access: "accessToken", refresh: "refreshToken", expiresAt: "expiresAt" }
    }
  ],
  [
    "google-gemini-cli",
    {
      name: "Gemini CLI",
      command: "gemini",
      file: (env) => resolve(userFolder(env, ".gemini"), "oauth_creds.json"),
      fields: googleFields
    }
  ],
  [
    "qwen-oauth",
    {
      name: "Qwen CLI",
      command: "qwen",
      file: (env) => resolve(userFolder(env, ".qwen"), "oauth_creds.json"),
      fields: googleFields
    }
  ]
])

const open = Effect.fnUntraced(function* ({ name, section, fields }: Owner, file: string) {
  const text = yield* readText(file)
  if (text === undefined) return undefined
  const json = parseObject(text)
  if (json === undefined) {
    const message = `The ${name} login in ${file} is not a JSON object, and was left as it is.`
    return yield* new StorageError({ file, reason: "damaged", message })
  }
  const login = valueAt(json, ...(section === undefined ? [] : [section]))
  const access = textAt(login, fields.access)
  if (!Predicate.isObject(login) || access === undefined) return undefined
  const refresh = textAt(login, fields.refresh)
  const tokens: Tokens = {
    access: Redacted.make(access),
    refresh: refresh === undefined ? undefined : Redacted.make(refresh),
    // Zero means that it does not expire.
    expiresAt: numberAt(login, fields.expiresAt) || undefined
  }
  return { text, json, login, tokens }
})

/** Gives `undefined` if the owner is not signed in. */
export const readBorrowed = (owner: Owner, file: string): Effect.Effect<Tokens | undefined, StorageError> =>
  Effect.map(open(owner, file), (found) => found?.tokens)

/** Replaces the tokens in the owner's file, and keeps its other fields and its mode. */
export const updateBorrowed: (
  owner: Owner,
  file: string,
  change: (tokens: Tokens) => Tokens
) => Effect.Effect<void, StorageError> = Effect.fnUntraced(function* (owner, file, change) {
  const found = yield* open(owner, file)
  if (found === undefined) return
  const { section, fields } = owner
  const tokens = change(found.tokens)
  const login = {
    ...found.login,
    [fields.access]: Redacted.value(tokens.access),
    [fields.refresh]: tokens.refresh && Redacted.value(tokens.refresh),
    [fields.expiresAt]: tokens.expiresAt
  }
  const json = section === undefined ? login : { ...found.json, [section]: login }
  yield* replaceText(file, tokens === found.tokens ? found.text : JSON.stringify(json, null, 2), { keepMode: true })
})
