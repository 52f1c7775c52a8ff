/** Where a key may go. Nothing else pairs a credential with a URL. */
import * as Result from "effect/Result"
import { type Endpoint, type Entry, hasOwnKey, keyFields } from "../config/config.ts"
import { overlay, without } from "../config/entries.ts"
import { variable } from "../config/variables.ts"
import type { Credential } from "../credentials/credential.ts"
import { cloudCredential, exchangedCredential, noCredential } from "../credentials/describe.ts"
import { isLoopback, isPrivate, ownsHost } from "../providers/hosts.ts"
import type { Profile } from "../providers/profile.ts"
import { addressOf } from "./address.ts"
import { type BaseUrl, baseUrlIn, defaultBaseUrl, readBaseUrl, urlPart } from "./base-url.ts"
import type { Context } from "./context.ts"
import { type Found, isEmpty, keysIn, nothingFound, ownKeys, providerKeys, together } from "./keys.ts"
import type { Target } from "./names.ts"

/** An entry, put at a URL with the credentials that may go there. */
export interface Placement extends BaseUrl {
  readonly provider: string
  /** Whose quirks, headers and defaults apply. */
  readonly profile: Profile | undefined
  readonly endpoint: Endpoint | undefined
  /** The entry over its endpoint's settings, less what was set aside. */
  readonly entry: Entry
  /** What the store and `credential_pool_strategies` know its pool by. */
  readonly pool: string
  /** With no credentials, the problems say why. */
  readonly found: Found
  readonly notes: ReadonlyArray<string>
}

type Placed = Result.Result<Placement, string>

const only = (...credentials: ReadonlyArray<Credential>): Found => ({ credentials, problems: [] })

const entryUrl = (entry: Entry) =>
  entry.base_url === undefined ? undefined : readBaseUrl(entry.base_url, "entry", entry.origin.base_url ?? entry.at)

/** An entry's own key stands in place of all of the endpoint's. */
const over = (endpoint: Entry | undefined, entry: Entry): Entry =>
  endpoint === undefined ? entry : overlay(hasOwnKey(entry) ? without(endpoint, keyFields) : endpoint, entry)

const entraOf = (entry: Entry): Found | undefined =>
  entry.auth_mode === "entra_id" ? only(cloudCredential("entra", entry.entra?.scope)) : undefined

/** Of the vendors on a host, the one with a key, and then the one whose own URL this is. */
export const vendorAt = (context: Context, url: URL): Profile | undefined => {
  const score = (vendor: Profile) =>
    (isEmpty(providerKeys(context, vendor)) ? 0 : 2) + (url.href.startsWith(vendor.base_url ?? "?") ? 1 : 0)
  return context.registry.vendorsOf(url).toSorted((a, b) => score(b) - score(a))[0]
}

/** For a custom endpoint with no key of its own: `OPENAI_API_KEY` in two cases, and a vendor's key on its own host. */
const ambientKeys = (
  context: Context,
  { address }: BaseUrl,
  vendor: Profile | undefined,
  replaced?: Profile
): Found => {
  const isOpenAiBase = addressOf(variable(context.env, "OPENAI_BASE_URL"))?.endpoint === address.endpoint
  const onLoopback = isLoopback(address.url) && !replaced?.env_vars?.includes("OPENAI_API_KEY")
  const openAi = isOpenAiBase || onLoopback ? keysIn(context, "OPENAI_API_KEY") : nothingFound
  if (openAi.credentials.length > 0 || (isOpenAiBase && !isEmpty(openAi))) return openAi
  if (vendor === undefined) return nothingFound
  const saved = context.stored.pool(vendor.name, address.url).filter(({ type }) => type === "key")
  return together([exchanged(vendor, providerKeys(context, vendor)), only(...saved)])
}

const placeCustom = (
  context: Context,
  entry: Entry,
  base: BaseUrl,
  endpoint?: Endpoint,
  replaced?: Profile
): Placement => {
  const pool = endpoint ? `custom:${endpoint.name}` : "custom"
  const vendor = vendorAt(context, base.address.url)
  // The pool of plain `custom` belongs to no one URL, so it goes only where the main model or a variable points.
  const hasPool = endpoint !== undefined || entry.urlGivenIn === "model" || base.from === "variable"
  const saved = hasPool ? context.stored.pool(pool, base.address.url) : []
  const own = entraOf(entry) ?? together([ownKeys(context, entry), only(...saved)])
  const found = isEmpty(own) && !base.address.basicAuth ? ambientKeys(context, base, vendor, replaced) : own
  const hint = "This endpoint was sent no key. Give its entry one with key_env, such as key_env: OPENAI_API_KEY."
  return {
    ...base,
    provider: endpoint?.name ?? "custom",
    profile: vendor ?? context.registry.find("custom"),
    endpoint,
    entry,
    pool,
    found: isEmpty(found) ? only(noCredential(hint)) : found,
    notes: []
  }
}

/** Hermes saves a named endpoint as the main model by its URL alone. Two accounts on one URL cannot be told apart. */
const soleEndpointAt = ({ config }: Context, { address }: BaseUrl): Endpoint | undefined => {
  const matches = new Set(
    [...config.endpoints.values()].filter(({ base_url }) => addressOf(base_url)?.endpoint === address.endpoint)
  )
  return matches.size === 1 ? [...matches][0] : undefined
}

const placeUnnamed = (context: Context, entry: Entry): Placed =>
  Result.map(
    entryUrl(entry) ??
      baseUrlIn(context, ["CUSTOM_BASE_URL", "OPENAI_BASE_URL"]) ??
      Result.fail(`${entry.origin.provider ?? entry.at}: custom needs a base_url. Add one beside it.`),
    (base) => {
      const endpoint = entry.urlGivenIn === "model" && !hasOwnKey(entry) ? soleEndpointAt(context, base) : undefined
      return { ...placeCustom(context, over(endpoint, entry), base, endpoint), provider: "custom" }
    }
  )

const withNote = (placed: Placed, note: string): Placed =>
  Result.map(placed, (placement) => ({ ...placement, notes: [note, ...placement.notes] }))

const setAside = (entry: Entry, { address, why }: BaseUrl, reason: string): string =>
  `${why} is ${address.endpoint}, ${reason}. It is set aside${entry.api_mode ? `, with api_mode ${entry.api_mode}` : ""}. Remove it.`

const placeNamed = (context: Context, entry: Entry, endpoint: Endpoint): Placed => {
  const [given, own] = [entryUrl(entry), addressOf(endpoint.base_url)]
  if (given && Result.isSuccess(given) && own && given.success.address.url.origin !== own.url.origin) {
    if (entry.urlGivenIn !== "model") return Result.succeed(placeCustom(context, entry, given.success))
    const rest = without(entry, ["base_url", "api_mode", ...(hasOwnKey(endpoint) ? keyFields : [])])
    return withNote(
      placeNamed(context, rest, endpoint),
      setAside(entry, given.success, `which is not the URL of ${endpoint.name}`)
    )
  }
  const merged = over(endpoint, entry)
  const base = entryUrl(merged) ?? Result.fail(`${endpoint.at} needs a base_url. Add one.`)
  return Result.map(base, (url) => placeCustom(context, merged, url, endpoint))
}

/** Copilot's keys are GitHub tokens, which are never sent with a call. */
const exchanged = (profile: Profile, found: Found): Found =>
  profile.name === "copilot"
    ? {
        ...found,
        credentials: found.credentials.map((key) => (key.type === "key" ? exchangedCredential(profile.name, key) : key))
      }
    : found

const cloudChain = (context: Context, profile: Profile, { address }: BaseUrl): Found => {
  if (profile.auth === "google") return only(cloudCredential("google"))
  if (profile.auth !== "aws") return nothingFound
  const inHost = /\.([a-z]+(?:-[a-z]+)+-\d+)\./.exec(address.url.hostname)?.[1]
  return only(cloudCredential("aws", inHost ?? urlPart(context, profile, "region")))
}

/** The provider's variables and saved credentials. A login goes to the vendor's own hosts alone. */
const providerPool = (context: Context, profile: Profile, base: BaseUrl, atVendor: boolean): Found => {
  const keys = providerKeys(context, profile)
  const saved = context.stored.pool(profile.name, base.address.url).filter(({ type }) => atVendor || type !== "login")
  // A copied token or a general-purpose one gives way to what was added on purpose.
  const givesWay = [profile.bearer_env_vars, profile.general_env_vars].some((names) =>
    names?.includes(keys.variable ?? "")
  )
  const sources = [exchanged(profile, keys), exchanged(profile, only(...saved))]
  const found = together(givesWay ? sources.toReversed() : sources)
  return isEmpty(found) ? cloudChain(context, profile, base) : found
}

const howToAdd = ({ name, env_vars = [], general_env_vars = [], auth }: Profile): string => {
  const key =
    env_vars.findLast((other) => other.endsWith("_API_KEY")) ??
    env_vars.find((other) => !general_env_vars.includes(other)) ??
    env_vars[0]
  const ways = [key && `set ${key}`, `run locum auth add ${name}`, auth === "entra" && "set auth_mode: entra_id"]
  return `${name} has no credential: ${ways.filter(Boolean).join(", or ")}.`
}

const keysOfProfile = (context: Context, entry: Entry, profile: Profile, base: BaseUrl): Found => {
  const atVendor = ownsHost(profile, base.address.url)
  const own = entraOf(entry) ?? ownKeys(context, entry)
  if (!isEmpty(own)) return atVendor ? exchanged(profile, own) : own
  const isPaired =
    base.from !== "entry" || entry.urlGivenIn === "model" || (profile.local && isPrivate(base.address.url))
  if (!atVendor && !(isPaired && profile.key_scope !== "vendor")) {
    const hint = `The key of ${profile.name} is not sent to ${base.address.url.host}. To send one, add key_env to its entry.`
    return { credentials: [noCredential(hint)], problems: profile.local ? [] : [hint] }
  }
  const found = providerPool(context, profile, base, atVendor)
  if (!isEmpty(found)) return found
  const needsNone = profile.local || profile.auth === "none" || (!atVendor && isPrivate(base.address.url))
  return needsNone ? only(noCredential(howToAdd(profile))) : { credentials: [], problems: [howToAdd(profile)] }
}

const placeProfile = (context: Context, entry: Entry, profile: Profile, settings: Endpoint | undefined): Placed => {
  const given = entryUrl(entry)
  const foreign =
    given && Result.isSuccess(given) && !ownsHost(profile, given.success.address.url) ? given.success : undefined
  if (foreign !== undefined) {
    const [vendor] = context.registry.vendorsOf(foreign.address.url)
    if (vendor !== undefined && entry.urlGivenIn === "model") {
      // A key beside a leftover URL is likely to be that vendor's too, so it is the last resort.
      const hasOther = !isEmpty(providerKeys(context, profile)) || profile.local === true
      const rest = without(entry, ["base_url", "api_mode", ...(hasOther ? keyFields : [])])
      const note = setAside(entry, foreign, `which belongs to ${vendor.name} and not to ${profile.name}`)
      return withNote(placeProfile(context, rest, profile, settings), note)
    }
    if (vendor !== undefined || (entry.urlGivenIn === undefined && !profile.local)) {
      return Result.succeed(placeCustom(context, entry, foreign, undefined, profile))
    }
  }
  const elsewhere = foreign !== undefined && addressOf(settings?.base_url)?.url.origin !== foreign.address.url.origin
  const lower = settings && elsewhere ? without(settings, [...keyFields, "extra_headers"]) : settings
  const merged = { ...over(lower, entry), urlGivenIn: given ? entry.urlGivenIn : undefined }
  return Result.map(entryUrl(merged) ?? defaultBaseUrl(context, profile), (base) => ({
    ...base,
    provider: profile.name,
    profile,
    endpoint: settings,
    entry: merged,
    pool: profile.name,
    found: keysOfProfile(context, merged, profile, base),
    notes: []
  }))
}

/** Decides an entry's URL and its credentials together. The failure says why it has no URL. */
export const place = (context: Context, entry: Entry, target: Target): Placed => {
  if (target.type === "custom") return placeUnnamed(context, entry)
  if (target.type === "endpoint") return placeNamed(context, entry, target.endpoint)
  const { profile, settings, shadowed } = target
  const placed = placeProfile(context, entry, profile, settings)
  return shadowed === undefined
    ? placed
    : withNote(
        placed,
        `${profile.name} means the built-in provider. For ${shadowed.at}, write custom:${shadowed.name}.`
      )
}
