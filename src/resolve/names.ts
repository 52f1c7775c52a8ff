import * as Redacted from "effect/Redacted"
import { blankEntry, type Endpoint, type Entry, hasOwnKey, slug } from "../config/config.ts"
import { overlay } from "../config/entries.ts"
import { isPrivate, ownsHost } from "../providers/hosts.ts"
import type { Profile } from "../providers/profile.ts"
import { nearest } from "../providers/registry.ts"
import { addressOf } from "./address.ts"
import type { Context } from "./context.ts"
import type { Pin } from "./route.ts"

/** What a provider's name stands for. */
export type Target =
  | { readonly type: "custom" }
  | { readonly type: "endpoint"; readonly endpoint: Endpoint }
  | {
      readonly type: "profile"
      readonly profile: Profile
      /** What `providers` says of this provider. */
      readonly settings?: Endpoint | undefined
      /** An endpoint of the same name, which only `custom:<name>` reaches. */
      readonly shadowed?: Endpoint | undefined
    }

/** An endpoint may take over an alias, but not a hosted provider's own name, unless it is on a private network. */
export const findTarget = ({ config, registry }: Context, written: string): Target | undefined => {
  const name = slug(written)
  if (name.startsWith("custom:")) {
    const endpoint = config.endpoints.get(slug(name.slice("custom:".length)))
    return endpoint && { type: "endpoint", endpoint }
  }
  const profile = registry.find(name)
  const endpoint = config.endpoints.get(name)
  const isOwnName = profile !== undefined && slug(profile.name) === name
  if (endpoint !== undefined && (profile === undefined || (!isOwnName && endpoint.base_url !== undefined))) {
    return { type: "endpoint", endpoint }
  }
  if (profile === undefined) return undefined
  const settings = endpoint ?? config.endpoints.get(slug(profile.name))
  if (profile.name === "custom") return endpoint ? { type: "endpoint", endpoint } : { type: "custom" }
  const url = addressOf(settings?.base_url)?.url
  if (url === undefined || profile.local || profile.base_url === undefined || ownsHost(profile, url)) {
    return { type: "profile", profile, settings }
  }
  return endpoint && isPrivate(url) ? { type: "endpoint", endpoint } : { type: "profile", profile, shadowed: settings }
}

/** The name that a target is reported by. */
export const nameOf = (target: Target): string =>
  target.type === "custom" ? "custom" : target.type === "endpoint" ? target.endpoint.name : target.profile.name

export const isMainName = (provider: string | undefined): boolean => provider?.toLowerCase() === "main"

export const unknownProvider = ({ config, registry }: Context, { provider = "", origin, at }: Entry): string => {
  const name = slug(provider).replace(/^custom:/, "")
  const meant = nearest(name, config.endpoints.keys()) ?? registry.suggest(name)
  const fix = meant ? `Did you mean ${meant}?` : "Name a built-in provider, or declare it under providers."
  return `${origin.provider ?? at}: there is no provider named "${provider}". ${fix}`
}

/** The tag in an Ollama id such as `mistral:7b` or `qwen:latest`, whose first half only looks like a provider. */
const MODEL_TAG = /^(latest|instruct|free|(\d+x)?\d+(\.\d+)?[bm](-.*)?)$/i

/** Splits `provider:model` and `custom:name:model`, but only where the left side is known: ids hold colons too. */
const splitName = (context: Context, text: string): { provider?: string; model?: string } => {
  const [first = "", second = "", ...rest] = text.split(":")
  if (!text.includes(":")) return { model: text }
  if (slug(first) === "custom" && context.config.endpoints.has(slug(second))) {
    return { provider: `custom:${second}`, model: rest.join(":").trim() || undefined }
  }
  const model = [second, ...rest].join(":").trim()
  const known = isMainName(first) || findTarget(context, first) !== undefined
  return known && !MODEL_TAG.test(model) ? { provider: first.trim(), model: model || undefined } : { model: text }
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
  return { ...named, model: undefined, ...parts, origin: { ...named.origin, provider: named.origin.model } }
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
