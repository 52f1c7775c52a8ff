import * as Redacted from "effect/Redacted"
import {
  blankEntry,
  type Config,
  type Endpoint,
  endpointsWithUrl,
  type Entry,
  hasOwnKey,
  slug
} from "../config/config.ts"
import { overlay } from "../config/entries.ts"
import { isPrivate, leavesVendor } from "../providers/hosts.ts"
import type { Profile } from "../providers/profile.ts"
import { nearest } from "../providers/registry.ts"
import { addressOf } from "./address.ts"
import type { Context } from "./context.ts"
import type { Pin } from "./route.ts"
import { vendorAt } from "./scope.ts"

/** What a provider's name stands for. `settings` is what `providers` says of it. */
export type Target = { readonly note?: string | undefined } & (
  | { readonly type: "custom"; readonly settings?: undefined }
  | { readonly type: "endpoint"; readonly settings: Endpoint }
  | { readonly type: "profile"; readonly profile: Profile; readonly settings?: Endpoint | undefined }
)

/** What stands under a provider's name, or under an alias that no URL has taken over. */
const settingsOf = ({ endpoints }: Config, { name, aliases = [] }: Profile): Endpoint | undefined =>
  endpoints.get(slug(name)) ??
  aliases.map((alias) => endpoints.get(slug(alias))).find((found) => found && found.base_url === undefined)

/** An endpoint may take over an alias, but not a hosted provider's own name, unless it is on a private network. */
export const findTarget = ({ config, registry }: Context, written: string): Target | undefined => {
  const name = slug(written)
  if (name.startsWith("custom:")) {
    const endpoint = config.endpoints.get(slug(name.slice("custom:".length)))
    return endpoint && { type: "endpoint", settings: endpoint }
  }
  const profile = registry.find(name)
  const endpoint = config.endpoints.get(name)
  const isOwnName = profile !== undefined && slug(profile.name) === name
  if (endpoint !== undefined && (profile === undefined || (!isOwnName && endpoint.base_url !== undefined))) {
    return { type: "endpoint", settings: endpoint }
  }
  if (profile === undefined) return undefined
  if (profile.name === "custom") return endpoint ? { type: "endpoint", settings: endpoint } : { type: "custom" }
  const settings = endpoint ?? settingsOf(config, profile)
  const url = addressOf(settings?.base_url)?.url
  if (!settings || !url || profile.base_url === undefined || !leavesVendor(profile, url)) {
    return { type: "profile", profile, settings }
  }
  if (endpoint && isPrivate(url)) return { type: "endpoint", settings }
  const note = `${profile.name} means the built-in provider. For ${settings.at}, write custom:${settings.name}.`
  return { type: "profile", profile, note }
}

const providerLike = ({ config, registry }: Context, written: string): string | undefined => {
  const name = slug(written).replace(/^custom:/, "")
  return nearest(name, config.endpoints.keys()) ?? registry.suggest(name)
}

/**
 * A URL with no provider beside it is the vendor's whose host it is on, and else a custom endpoint. So is a URL of the
 * user's own beside a name that is like no provider's, and can only be a label.
 */
export const targetOf = (context: Context, { provider, base_url, origin, at }: Entry): Target | undefined => {
  const named = provider === undefined ? undefined : findTarget(context, provider)
  if (named !== undefined) return named
  const url = addressOf(base_url)?.url
  const vendor = url && vendorAt(context, url)
  if (provider === undefined) return (vendor && findTarget(context, vendor.name)) ?? { type: "custom" }
  if (url === undefined || vendor !== undefined || providerLike(context, provider) !== undefined) return undefined
  const note = `${origin.provider ?? at}: there is no provider named "${provider}", so it is taken as custom. Write custom.`
  return { type: "custom", note }
}

/** The name that a target is reported by. */
export const nameOf = (target: Target): string =>
  target.type === "custom" ? "custom" : target.type === "endpoint" ? target.settings.name : target.profile.name

export const isMainName = (provider: string | undefined): boolean => provider?.toLowerCase() === "main"

export const unknownProvider = (context: Context, { provider = "", origin, at }: Entry): string => {
  const meant = providerLike(context, provider)
  const fix = meant ? `Did you mean ${meant}?` : "Name a built-in provider, or declare it under providers."
  return `${origin.provider ?? at}: there is no provider named "${provider}". ${fix}`
}

type Split = Pick<Entry, "provider" | "model">

/** The tag in an Ollama id such as `mistral:7b` or `qwen:latest`, whose first half only looks like a provider. */
const MODEL_TAG = /^(latest|instruct|free|cloud|(\d+x)?\d+(\.\d+)?[bm](-.*)?)$/i

/** Hermes names an endpoint after its host and port, so a name may hold a colon. */
const splitEndpoint = ({ config }: Context, parts: ReadonlyArray<string>): Split | undefined => {
  const length = [2, 1].find((count) => config.endpoints.has(slug(parts.slice(0, count).join(":"))))
  if (length === undefined) return undefined
  return {
    provider: `custom:${parts.slice(0, length).join(":")}`,
    model: parts.slice(length).join(":").trim() || undefined
  }
}

/** Splits `provider:model` and `custom:name:model`, but only where the left side is known: ids hold colons too. */
const splitName = (context: Context, text: string): Split => {
  const [first = "", ...rest] = text.split(":")
  if (rest.length === 0) return { model: text }
  const named = slug(first) === "custom" ? splitEndpoint(context, rest) : undefined
  if (named !== undefined) return named
  const model = rest.join(":").trim()
  const known = isMainName(first) || findTarget(context, first) !== undefined
  return known && !MODEL_TAG.test(model) ? { provider: first.trim(), model: model || undefined } : { model: text }
}

/** Those of the endpoints that name this model. */
export const listing = (endpoints: ReadonlyArray<Endpoint>, id: string): ReadonlyArray<Endpoint> =>
  endpoints.filter(({ model, models }) => model === id || models.has(id))

/**
 * The provider that a model's id points to, where detection would else send it to a hosted service: the one endpoint
 * that lists it, a misspelt provider before a colon, or a local one or a named endpoint before a slash.
 */
export const impliedProvider = (context: Context, id: string): Split | undefined => {
  const [lister, another] = listing(endpointsWithUrl(context.config), id)
  if (lister !== undefined && another === undefined) return { provider: `custom:${lister.name}`, model: id }
  const [, first = "", mark, model = ""] = /^([^:/]+)([:/])(.+)$/.exec(id) ?? []
  const target = findTarget(context, first)
  const isOwnServer = target?.type === "endpoint" || (target?.type === "profile" && target.profile.local === true)
  const isMisspelt = target === undefined && !MODEL_TAG.test(model) && providerLike(context, first) !== undefined
  return (mark === "/" ? isOwnServer : isMisspelt) ? { provider: first, model } : undefined
}

/** An entry whose model is an alias or `provider:model`, spelt out. One that says where it goes is left alone. */
export const spellOut = (context: Context, entry: Entry): Entry => {
  if (entry.model === undefined || entry.provider !== undefined || entry.base_url !== undefined) return entry
  const alias = context.config.aliases.get(entry.model.toLowerCase())
  const named = alias ? { ...overlay(alias, { ...entry, model: undefined }), urlGivenIn: undefined } : entry
  if (named.model === undefined || named.provider !== undefined || named.base_url !== undefined) return named
  // An alias is written `provider/model`. Anywhere else that slash is part of an aggregator's id.
  const viaSlash = alias && splitName(context, named.model.replace("/", ":"))
  const parts = viaSlash?.provider === undefined ? splitName(context, named.model) : viaSlash
  if (parts.provider === undefined) return named
  return { ...named, ...parts, origin: { ...named.origin, provider: named.origin.model } }
}

/** What the caller passed, as an entry. */
export const entryOfPin = (pin: Pin | undefined): Entry => {
  const given = (text: string | undefined) => text?.trim() || undefined
  const provider = given(pin?.provider)
  const fields = {
    provider: provider?.toLowerCase() === "auto" ? undefined : provider,
    model: given(pin?.model),
    base_url: given(pin?.baseUrl),
    api_key: pin?.apiKey && given(Redacted.value(pin.apiKey)) ? [pin.apiKey] : undefined,
    api_mode: pin?.apiMode
  }
  const passed = Object.entries(fields).filter(([, value]) => value !== undefined)
  return {
    ...blankEntry("the caller"),
    ...fields,
    urlGivenIn: fields.base_url === undefined ? undefined : "call",
    origin: Object.fromEntries(passed.map(([key]) => [key, `the caller's ${key}`]))
  }
}

/** An alias, `provider:model`, `custom:name:model` or a bare model id, as a pin. */
export const parseModel = (context: Context, text: string): Pin => {
  const name = text.trim()
  const entry = context.declaredEntry(name) ?? spellOut(context, entryOfPin({ model: name }))
  const { provider, model } = entry
  // A pin cannot hold all that an entry may say, so it names the entry.
  if (entry.base_url !== undefined || hasOwnKey(entry)) return { provider: provider ?? "custom", model, declared: name }
  return provider === undefined ? { model } : { provider, model }
}
