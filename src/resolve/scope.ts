/** Where a key may go. Nothing else chooses the credentials for a URL. */
import type { Endpoint, Entry } from "../config/config.ts"
import { variable } from "../config/variables.ts"
import { cloudCredential, exchangedCredential, noCredential } from "../credentials/describe.ts"
import { isLoopback, isPrivate, ownsHost } from "../providers/hosts.ts"
import type { Profile } from "../providers/profile.ts"
import { type Address, addressOf } from "./address.ts"
import { type BaseUrl, urlPart } from "./base-url.ts"
import type { Context } from "./context.ts"
import { type Found, isEmpty, keysIn, nothingFound, only, ownKeys, problem, providerKeys, together } from "./keys.ts"

/** Of the vendors on a host, the one with a key, and then the one whose own URL is most like this. */
export const vendorAt = (context: Context, url: URL): Profile | undefined => {
  const score = (vendor: Profile) => {
    const stock = vendor.base_url ?? ""
    const hasKey = !isEmpty(providerKeys(context, vendor))
    return 4 * Number(hasKey) + 2 * Number(url.href.startsWith(stock)) + Number(stock.startsWith(url.origin))
  }
  return context.registry.vendorsOf(url).toSorted((a, b) => score(b) - score(a))[0]
}

export const poolOfEndpoint = (endpoint: Endpoint | undefined): string =>
  endpoint ? `custom:${endpoint.name}` : "custom"

const exchanged = ({ key_exchange }: Profile, found: Found): Found => ({
  ...found,
  credentials: found.credentials.map((key) =>
    key_exchange !== undefined && key.type === "key" ? exchangedCredential(key_exchange, key) : key
  )
})

/** An Entra token is for Azure or a gateway before it. At another vendor, `auth_mode` is only a leftover. */
const entraAt = ({ registry }: Context, entry: Entry, { url }: Address): Found | undefined =>
  entry.auth_mode === "entra_id" && registry.vendorsOf(url).length === 0
    ? only(cloudCredential("entra", entry.entra?.scope))
    : undefined

/** A custom endpoint, and what it stands for. */
export interface Custom {
  readonly entry: Entry
  readonly base: BaseUrl
  readonly endpoint?: Endpoint | undefined
  /** The provider that the entry named, before a foreign URL replaced it. */
  readonly replaced?: Profile | undefined
}

/** For a custom endpoint with no key of its own: `OPENAI_API_KEY` in two cases, and a vendor's key on its own host. */
const ambientKeys = (context: Context, { base: { address }, replaced }: Custom): Found => {
  const isOpenAiBase = addressOf(variable(context.env, "OPENAI_BASE_URL"))?.endpoint === address.endpoint
  const onLoopback = isLoopback(address.url) && !replaced?.env_vars?.includes("OPENAI_API_KEY")
  const openAi = isOpenAiBase || onLoopback ? keysIn(context, "OPENAI_API_KEY") : nothingFound
  if (openAi.credentials.length > 0 || (isOpenAiBase && !isEmpty(openAi))) return openAi
  const vendor = vendorAt(context, address.url)
  if (vendor === undefined) return nothingFound
  const saved = context.stored.pool(vendor.name, address.url).filter(({ type }) => type === "key")
  return exchanged(vendor, together([providerKeys(context, vendor), only(...saved)]))
}

export const keysOfCustom = (context: Context, custom: Custom): Found => {
  const { entry, base, endpoint } = custom
  // The pool of plain `custom` belongs to no one URL, so it goes only where the main model or a variable points.
  const hasPool = endpoint !== undefined || entry.urlGivenIn === "model" || base.from === "variable"
  const saved = hasPool ? context.stored.pool(poolOfEndpoint(endpoint), base.address.url) : []
  const own = entraAt(context, entry, base.address) ?? together([ownKeys(context, entry), only(...saved)])
  const found = isEmpty(own) && !base.address.basicAuth ? ambientKeys(context, custom) : own
  const hint = "This endpoint was sent no key. Give its entry one with key_env, such as key_env: OPENAI_API_KEY."
  return isEmpty(found) ? only(noCredential(hint)) : found
}

/** Google's token opens the whole project, so it stays with Google as a login does. An AWS request is only signed. */
const cloudChain = (context: Context, profile: Profile, url: URL): Found => {
  if (profile.auth === "google" && ownsHost(profile, url)) return only(cloudCredential("google"))
  if (profile.auth !== "aws") return nothingFound
  const inHost = /\.([a-z]+(?:-[a-z]+)+-\d+)\./.exec(url.hostname)?.[1]
  return only(cloudCredential("aws", inHost ?? urlPart(context, profile, "region")))
}

/** The provider's variables and saved credentials. A login goes to the vendor's own hosts alone. */
export const providerPool = (context: Context, profile: Profile, url: URL): Found => {
  const keys = providerKeys(context, profile)
  const saved = context.stored.pool(profile.name, url).filter(({ type }) => type !== "login" || ownsHost(profile, url))
  // A copied token or a general-purpose one gives way to what was added on purpose.
  const givesWay = [profile.bearer_env_vars, profile.general_env_vars].some((names) =>
    names?.includes(keys.variable ?? "")
  )
  const found = together(givesWay ? [only(...saved), keys] : [keys, only(...saved)])
  return isEmpty(found) ? cloudChain(context, profile, url) : exchanged(profile, found)
}

const howToAdd = ({ name, env_vars = [], general_env_vars = [], auth }: Profile): string => {
  const key =
    env_vars.find((other) => other === `${name.toUpperCase()}_API_KEY`) ??
    env_vars.find((other) => other.endsWith("_API_KEY")) ??
    env_vars.find((other) => !general_env_vars.includes(other)) ??
    env_vars[0]
  const ways = [key && `set ${key}`, `run locum auth add ${name}`, auth === "entra" && "set auth_mode: entra_id"]
  return `${name} has no credential: ${ways.filter(Boolean).join(", or ")}.`
}

/** Whether the user has paired the provider's key with a URL that is not the vendor's. */
const isPaired = (profile: Profile, entry: Entry, { from, address }: BaseUrl): boolean =>
  profile.key_scope !== "vendor" &&
  (from !== "entry" || entry.urlGivenIn === "model" || (profile.local === true && isPrivate(address.url)))

export const keysOfProfile = (context: Context, entry: Entry, profile: Profile, base: BaseUrl): Found => {
  const { url } = base.address
  const atVendor = ownsHost(profile, url)
  const own = entraAt(context, entry, base.address) ?? ownKeys(context, entry, atVendor && !profile.local)
  if (!isEmpty(own)) return atVendor ? exchanged(profile, own) : own
  if (!atVendor && !isPaired(profile, entry, base)) {
    const hint = `The key of ${profile.name} is not sent to ${url.host}. To send one, add key_env to its entry.`
    return { credentials: [noCredential(hint)], problems: profile.local ? [] : [hint] }
  }
  const found = providerPool(context, profile, url)
  if (!isEmpty(found)) return found
  const needsNone = profile.local || profile.auth === "none" || (!atVendor && isPrivate(url))
  return needsNone ? only(noCredential(howToAdd(profile))) : problem(howToAdd(profile))
}

/** Whether an entry's own key is the one that a vendor's variables hold. */
export const holdsKeyOf = (context: Context, entry: Entry, vendor: Profile): boolean => {
  const theirs = new Set(providerKeys(context, vendor).credentials.map(({ id }) => id))
  return ownKeys(context, entry).credentials.some(({ id }) => theirs.has(id))
}
