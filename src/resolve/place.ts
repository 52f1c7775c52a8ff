import * as Result from "effect/Result"
import { type Endpoint, type Entry, hasOwnKey, keyFields } from "../config/config.ts"
import { overlay, without } from "../config/entries.ts"
import { leavesVendor, ownsHost } from "../providers/hosts.ts"
import type { Profile } from "../providers/profile.ts"
import { addressOf } from "./address.ts"
import { type BaseUrl, customBaseUrl, customNeedsUrl, defaultBaseUrl, entryBaseUrl } from "./base-url.ts"
import type { Context } from "./context.ts"
import { type Found, isEmpty } from "./keys.ts"
import { listing, type Target } from "./names.ts"
import {
  type Custom,
  holdsKeyOf,
  keysOfCustom,
  keysOfProfile,
  poolOfEndpoint,
  providerPool,
  vendorAt
} from "./scope.ts"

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

const givenUrl = (entry: Entry): BaseUrl | undefined => {
  const read = entryBaseUrl(entry)
  return read && Result.getOrUndefined(read)
}

const isElsewhere = ({ address }: BaseUrl, endpoint: Endpoint): boolean =>
  addressOf(endpoint.base_url)?.url.origin !== address.url.origin

/** An entry's own key stands in place of all of the endpoint's. */
const over = (endpoint: Entry | undefined, entry: Entry): Entry =>
  endpoint === undefined ? entry : overlay(hasOwnKey(entry) ? without(endpoint, keyFields) : endpoint, entry)

const withNote = (placed: Placed, note: string): Placed =>
  Result.map(placed, (placement) => ({ ...placement, notes: [note, ...placement.notes] }))

/** Places the main model without the URL and protocol that an earlier provider left, and says so. */
const setAside = (
  entry: Entry,
  { address, why }: BaseUrl,
  { reason, withKey }: { readonly reason: string; readonly withKey: boolean },
  placeRest: (rest: Entry) => Placed
): Placed => {
  const others = [entry.api_mode && `api_mode ${entry.api_mode}`, withKey && hasOwnKey(entry) && "the key beside it"]
  const also = others.some(Boolean) ? `, with ${others.filter(Boolean).join(" and ")}` : ""
  return withNote(
    placeRest(without(entry, ["base_url", "api_mode", ...(withKey ? keyFields : [])])),
    `${why} is ${address.endpoint}, ${reason}. It is set aside${also}. Remove it.`
  )
}

const placeCustom = (context: Context, custom: Custom): Placement => ({
  ...custom.base,
  provider: custom.endpoint?.name ?? "custom",
  profile: vendorAt(context, custom.base.address.url) ?? context.registry.find("custom"),
  endpoint: custom.endpoint,
  entry: custom.entry,
  pool: poolOfEndpoint(custom.endpoint),
  found: keysOfCustom(context, custom),
  notes: []
})

/** Hermes saves a named endpoint as `custom` and its URL. Only the model can then tell two on one URL apart. */
const endpointAt = ({ config }: Context, { address }: BaseUrl, model = ""): Endpoint | undefined => {
  const there = [...new Set(config.endpoints.values())].filter(
    ({ base_url }) => addressOf(base_url)?.endpoint === address.endpoint
  )
  const meant = there.length > 1 ? listing(there, model) : there
  return meant.length === 1 ? meant[0] : undefined
}

const placeUnnamed = (context: Context, entry: Entry): Placed =>
  Result.map(customBaseUrl(context, entry) ?? Result.fail(customNeedsUrl(context, entry)), (base) => {
    const endpoint = base.from === "entry" && !hasOwnKey(entry) ? endpointAt(context, base, entry.model) : undefined
    return { ...placeCustom(context, { entry: over(endpoint, entry), base, endpoint }), provider: "custom" }
  })

const placeNamed = (context: Context, entry: Entry, endpoint: Endpoint): Placed => {
  const given = givenUrl(entry)
  if (given !== undefined && endpoint.base_url !== undefined && isElsewhere(given, endpoint)) {
    const isLeftover = entry.urlGivenIn === "model" && endpoint.name !== "custom"
    if (!isLeftover) return Result.succeed(placeCustom(context, { entry, base: given }))
    const how = { reason: `which is not the URL of ${endpoint.name}`, withKey: hasOwnKey(endpoint) }
    return setAside(entry, given, how, (rest) => placeNamed(context, rest, endpoint))
  }
  const merged = over(endpoint, entry)
  const url = entryBaseUrl(merged) ?? Result.fail(`${endpoint.at} needs a base_url. Add one.`)
  return Result.map(url, (base) => placeCustom(context, { entry: merged, base, endpoint }))
}

/** A key beside a leftover URL is likely to be that vendor's too. It is the last resort, and never if it surely is. */
const mayKeepKey = (context: Context, entry: Entry, profile: Profile, vendor: Profile): boolean => {
  const url = Result.getOrUndefined(defaultBaseUrl(context, profile))?.address.url
  const hasOther = url !== undefined && !isEmpty(providerPool(context, profile, url))
  return !hasOther && !profile.local && !holdsKeyOf(context, entry, vendor)
}

const placeProfile = (context: Context, entry: Entry, profile: Profile, settings: Endpoint | undefined): Placed => {
  const given = givenUrl(entry)
  const isForeign = given !== undefined && !ownsHost(profile, given.address.url)
  const vendor = isForeign ? vendorAt(context, given.address.url) : undefined
  if (isForeign && vendor !== undefined && entry.urlGivenIn === "model") {
    const reason = `which belongs to ${vendor.name} and not to ${profile.name}`
    const withKey = (settings !== undefined && hasOwnKey(settings)) || !mayKeepKey(context, entry, profile, vendor)
    return setAside(entry, given, { reason, withKey }, (rest) => placeProfile(context, rest, profile, settings))
  }
  if (
    isForeign &&
    (vendor !== undefined || (entry.urlGivenIn === undefined && leavesVendor(profile, given.address.url)))
  ) {
    return Result.succeed(placeCustom(context, { entry, base: given, replaced: profile }))
  }
  // What is secret under `providers` is for the URL beside it, or with none, for the vendor.
  const hasLeft = given && settings && (settings.base_url === undefined ? isForeign : isElsewhere(given, settings))
  const lower = hasLeft ? without(settings, [...keyFields, "extra_headers"]) : settings
  const merged = { ...over(lower, entry), urlGivenIn: given && entry.urlGivenIn }
  return Result.map(entryBaseUrl(merged) ?? defaultBaseUrl(context, profile), (base) => ({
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

/** Decides an entry's URL, and with it its credentials. The failure says why it has no URL. */
export const place = (context: Context, entry: Entry, target: Target): Placed => {
  const placed =
    target.type === "custom"
      ? placeUnnamed(context, entry)
      : target.type === "endpoint"
        ? placeNamed(context, entry, target.settings)
        : placeProfile(context, entry, target.profile, target.settings)
  return target.note === undefined ? placed : withNote(placed, target.note)
}
