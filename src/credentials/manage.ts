import * as Clock from "effect/Clock"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { ConfigError, type StorageError } from "../core/errors.ts"
import { fingerprint } from "../core/fingerprint.ts"
import type { Transport } from "../transport/Transport.ts"
import { type Owner, owners, readBorrowed } from "./borrowed.ts"
import type { Env } from "./credential.ts"
import { claimsOf, isToken, textAt } from "./fields.ts"
import { idOf, type Item, itemOf, readInventory } from "./inventory.ts"
import { type FlowOptions, type LoginUi, nonce } from "./logins/flow.ts"
import { restrictionNotice, supportedRoute } from "./restrictions.ts"
import { type Entry, readStore, type Tokens, updateStore } from "./store.ts"
import { logins } from "./vendors/index.ts"

export type { LoginUi }

/** A sign-in was declined, timed out or could not reach the vendor. Nothing was saved. */
export class LoginError extends Data.TaggedError("LoginError")<{ readonly message: string }> {}

/** A saved credential as it may be shown: it holds no secret. */
export interface Summary {
  /** A profile's name, or `custom:<endpoint>`. */
  readonly provider: string
  /** What health knows it by. */
  readonly id: string
  readonly label: string
  readonly type: "key" | "login" | "borrowed"
  readonly owner: "locum" | "hermes"
  /** `refreshable` has expired, and the next call will try to refresh it. */
  readonly status: "ready" | "refreshable" | "signed_out"
  readonly expiresAt: number | undefined
}

export interface LoginSupport {
  readonly provider: string
  /** The program whose login is adopted, where Locum has no flow of its own. */
  readonly borrowedFrom: string | undefined
  readonly notice: string | undefined
}

/** The providers that `login` takes. */
export const loginSupport: ReadonlyArray<LoginSupport> = [...logins.keys()].map((provider) => ({
  provider,
  borrowedFrom: owners.get(provider)?.name,
  notice: restrictionNotice(provider)
}))

const statusOf = ({ credential, tokens }: Item, now: number): Summary["status"] => {
  if (credential.type === "key" || (tokens !== undefined && (tokens.expiresAt ?? Infinity) > now)) return "ready"
  return tokens?.refresh === undefined ? "signed_out" : "refreshable"
}

const summarise = (item: Item): Effect.Effect<Summary> =>
  Effect.map(Clock.currentTimeMillis, (now) => ({
    provider: item.pool,
    id: item.credential.id,
    label: item.label,
    type: item.entry?.type ?? "key",
    owner: item.entry === undefined ? "hermes" : "locum",
    status: statusOf(item, now),
    expiresAt: item.tokens?.expiresAt
  }))

const summariseEntry = (entry: Entry) => Effect.flatMap(itemOf(entry), summarise)

/** In the order of use. `index` is the place in its provider's pool, from 1. Sends no request. */
export const list: (
  home: string,
  provider?: string
) => Effect.Effect<{
  readonly credentials: ReadonlyArray<Summary & { readonly index: number }>
  readonly warnings: ReadonlyArray<string>
}> = Effect.fnUntraced(function* (home, provider) {
  const { items, warnings } = yield* readInventory(home)
  const summaries = yield* Effect.forEach(items, summarise)
  const providers = provider === undefined ? [...new Set(items.map((item) => item.pool))].sort() : [provider]
  const credentials = providers.flatMap((name) =>
    summaries.filter((each) => each.provider === name).map((each, place) => ({ ...each, index: place + 1 }))
  )
  return { credentials, warnings }
})

const checkNames = (provider: string, label: string | undefined) =>
  [provider, label].every((name) => name === undefined || /^[^\p{C}]{1,100}$/u.test(name))
    ? Effect.void
    : Effect.fail(new ConfigError({ message: "A provider or a label must be 1 to 100 printable characters." }))

const replaces = (entry: Entry, old: Entry) =>
  entry.pool === old.pool &&
  (idOf(entry) === idOf(old) || (entry.type === "login" && old.type === "login" && entry.label === old.label))

/** Adds an entry. One that replaces another takes its place in the pool. */
const put = (home: string, entry: Entry) =>
  updateStore(home, (entries) => {
    const place = entries.findIndex((old) => replaces(entry, old))
    const others = entries.filter((old) => !replaces(entry, old))
    return Effect.succeed(others.toSpliced(place === -1 ? others.length : place, 0, entry))
  }).pipe(Effect.andThen(summariseEntry(entry)))

const keyEntry = (pool: string, key: string, label: string | undefined): Entry => ({
  type: "key",
  pool,
  label: label ?? fingerprint(key, 8),
  key: Redacted.make(key)
})

/** `provider` is a profile's name, not an alias, or `custom:<endpoint>`. */
export const addKey: (
  home: string,
  provider: string,
  key: Redacted.Redacted<string>,
  label?: string
) => Effect.Effect<Summary, ConfigError | StorageError> = Effect.fnUntraced(function* (home, provider, key, label) {
  yield* checkNames(provider, label)
  const secret = Redacted.value(key).trim()
  if (!isToken(secret)) {
    return yield* new ConfigError({ message: "A key must be one word of printable ASCII. Check what was pasted." })
  }
  return yield* put(home, keyEntry(provider, secret, label))
})

const loginEntry = (pool: string, tokens: Tokens, given: string | undefined): Entry => {
  const claims = claimsOf(Redacted.value(tokens.access))
  const subject = textAt(claims, "sub")
  const workspace = textAt(claims, "https://api.openai.com/auth", "chatgpt_account_id") ?? ""
  const id = fingerprint(subject === undefined ? nonce() : `login:${pool}:${subject}:${workspace}`)
  // Where the token names no account, the shared label lets a new login replace the last.
  const label = given ?? (subject === undefined ? "default" : `account-${id.slice(0, 8)}`)
  return { type: "login", pool, id, label, tokens }
}

/** Only the file's path is saved: a private copy of the tokens would break the owner's at its first refresh. */
const adoptedEntry = Effect.fnUntraced(function* (pool: string, owner: Owner, env: Env, label: string | undefined) {
  const file = owner.file(env)
  if ((yield* readBorrowed(owner, file)) === undefined) {
    return yield* new LoginError({
      message: `There is no ${owner.name} login in ${file}. Run \`${owner.command}\` and sign in first.`
    })
  }
  const entry: Entry = { type: "borrowed", pool, id: fingerprint(`borrowed:${file}`), label: label ?? owner.name, file }
  return entry
})

export interface LoginOptions extends FlowOptions {
  readonly home: string
  readonly env: Env
  readonly label?: string | undefined
}

/** Signs in, or adopts another program's login, and saves the result. */
export const login: (
  provider: string,
  ui: LoginUi,
  options: LoginOptions
) => Effect.Effect<Summary, LoginError | ConfigError | StorageError, Transport> = Effect.fnUntraced(
  function* (provider, ui, options) {
    const { home, env, label } = options
    yield* checkNames(provider, label)
    const notice = restrictionNotice(provider)
    if (notice !== undefined) yield* ui.notice(notice)
    const owner = owners.get(provider)
    if (owner !== undefined) return yield* put(home, yield* adoptedEntry(provider, owner, env, label))
    const flow = logins.get(provider)?.flow
    if (flow === undefined) {
      const message = `${provider} has no login, so give it an API key. These have one: ${[...logins.keys()].join(", ")}.`
      return yield* new ConfigError({ message })
    }
    // A new login can revoke the account's last one, so first make sure that it can be saved.
    yield* updateStore(home, Effect.succeed)
    const obtained = yield* Effect.mapError(flow(ui, options), ({ kind, message }) => {
      const route = kind === "auth" ? supportedRoute(provider) : undefined
      return new LoginError({ message: `The ${provider} login failed. ${message}${route ? ` ${route}` : ""}` })
    })
    const entry = Redacted.isRedacted(obtained)
      ? keyEntry(provider, Redacted.value(obtained), label)
      : loginEntry(provider, obtained, label)
    return yield* Effect.uninterruptible(put(home, entry))
  }
)

/** Removes the entries of a pool that `isTarget` picks, and says what they were. */
const discard = Effect.fnUntraced(function* (home: string, provider: string, isTarget: (entry: Entry) => boolean) {
  const picks = (entry: Entry) => entry.pool === provider && isTarget(entry)
  const targets = (yield* readStore(home)).filter(picks)
  if (targets.length > 0) yield* updateStore(home, (entries) => Effect.succeed(entries.filter((each) => !picks(each))))
  return yield* Effect.forEach(targets, summariseEntry)
})

/** `target` is a label, an index as `list` gives it, or an id or its first six or more digits. */
export const remove: (
  home: string,
  provider: string,
  target: string
) => Effect.Effect<Summary, ConfigError | StorageError> = Effect.fnUntraced(function* (home, provider, target) {
  yield* readStore(home)
  const { credentials } = yield* list(home, provider)
  const [found, another] = credentials.filter(
    ({ label, index, id }) =>
      label === target || String(index) === target || (target.length >= 6 && id.startsWith(target))
  )
  // The target is not quoted, in case it is the key itself.
  if (found === undefined || another !== undefined) {
    const problem = found === undefined ? "no saved credential" : "more than one credential"
    return yield* new ConfigError({
      message: `That names ${problem} of ${provider}. \`locum auth list\` shows the ids.`
    })
  }
  if (found.owner === "hermes") {
    const message = "That key is in Hermes's auth.json, which Locum never writes. Remove it with `hermes auth remove`."
    return yield* new ConfigError({ message })
  }
  yield* discard(home, provider, (entry) => idOf(entry) === found.id)
  return found
})

/** Forgets a provider's logins, and keeps its keys. The owner of a borrowed login stays signed in. */
export const logout = (home: string, provider: string): Effect.Effect<ReadonlyArray<Summary>, StorageError> =>
  discard(home, provider, (entry) => entry.type !== "key")
