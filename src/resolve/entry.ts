import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import { type Entry, slug, type Strategy } from "../config/config.ts"
import type { ApiMode } from "../core/api-mode.ts"
import type { Credential } from "../credentials/credential.ts"
import { isPrivate, ownsHost } from "../providers/hosts.ts"
import { apiModeForModel, apiModeForUrl } from "../providers/rules.ts"
import { addressOf } from "./address.ts"
import type { Context } from "./context.ts"
import { distinctBy } from "./distinct.ts"
import { nameOf, targetOf, unknownProvider } from "./names.ts"
import { type Placement, place } from "./place.ts"
import type { Route } from "./route.ts"
import { headerProblem, tune } from "./tuning.ts"

interface Resolved {
  readonly route: Route
  /** What was set aside or skipped on the way, each with its fix. */
  readonly notes: ReadonlyArray<string>
}

type Decided<A> = readonly [value: A, why: string]

const decideModel = ({ entry, endpoint, profile, provider }: Placement): Decided<string> => {
  if (entry.model !== undefined) return [entry.model, entry.origin.model ?? entry.at]
  const [listed] = endpoint?.models.keys() ?? []
  if (listed !== undefined) return [listed, `the first model of ${endpoint?.at}`]
  const cheap = entry.purpose && profile?.aux_model
  const model = (entry.purpose === "vision" ? profile?.vision_model : undefined) ?? cheap ?? profile?.default_model
  return [model ?? "", `the default for ${provider}`]
}

const decideMode = ({ entry, profile, address, from, provider }: Placement, model: string): Decided<ApiMode> => {
  const byUrl = address.apiMode ?? apiModeForUrl(address.url)
  // Hermes saves `chat_completions` for Google's endpoint, which does not speak it.
  const mislabelled = byUrl === "gemini_native" && entry.api_mode === "chat_completions"
  if (entry.api_mode !== undefined && !mislabelled) return [entry.api_mode, entry.origin.api_mode ?? entry.at]
  const byModel = profile && apiModeForModel(profile, model)
  if (byModel !== undefined && (from === "profile" || byUrl === undefined)) return [byModel, "the model"]
  if (from === "profile" && profile?.api_mode !== undefined) return [profile.api_mode, `the default for ${provider}`]
  if (byUrl !== undefined) return [byUrl, "the base URL"]
  // A vendor that serves another protocol under a path of its own serves Chat Completions beside it.
  const stock = addressOf(profile?.base_url)?.url
  const leftItsPath = profile && stock && ownsHost(profile, address.url) && apiModeForUrl(stock) !== undefined
  return leftItsPath
    ? ["chat_completions", "the base URL"]
    : [profile?.api_mode ?? "chat_completions", `the default for ${provider}`]
}

/** Some vendors' keys say by their prefix which endpoint they are for. A URL that the user gave is never changed. */
const followKeyPrefix = (placement: Placement): Placement => {
  const prefixes = Object.entries(placement.profile?.key_prefixes ?? {})
  if (placement.from !== "profile" || prefixes.length === 0) return placement
  const homeOf = (credential: Credential | undefined) =>
    prefixes.find(([prefix]) => credential?.type === "key" && Redacted.value(credential.secret).startsWith(prefix))?.[1]
  const { credentials, problems } = placement.found
  const home = homeOf(credentials[0])
  const strays = credentials.filter((credential) => homeOf(credential) !== home)
  const found = {
    credentials: credentials.filter((credential) => homeOf(credential) === home),
    problems: [
      ...problems,
      ...strays.map(({ source }) => `${source} is for another of the vendor's endpoints. Give it an entry of its own.`)
    ]
  }
  const address = addressOf(home?.base_url)
  if (address === undefined) return { ...placement, found }
  return {
    ...placement,
    found,
    address: { ...address, apiMode: home?.api_mode },
    from: "variable",
    why: "the key's prefix"
  }
}

/** Local servers serve their OpenAI-compatible API under `/v1`, though their own docs give the bare host. */
const withLocalPath = (placement: Placement, apiMode: ApiMode): Placement["address"] => {
  const { address, profile } = placement
  if (!profile?.local || apiMode !== "chat_completions" || address.url.pathname !== "/") return address
  const endpoint = `${address.endpoint}/v1`
  return { ...address, endpoint, baseUrl: endpoint + address.url.search }
}

const unplaced = (entry: Entry, provider: string, unusable: string): Resolved => {
  const address = addressOf(entry.base_url)
  const { origin, at } = entry
  return {
    notes: [],
    route: {
      provider,
      model: entry.model ?? "",
      apiMode: entry.api_mode ?? "chat_completions",
      baseUrl: address?.baseUrl ?? "",
      endpoint: address?.endpoint ?? "",
      unusable,
      credentials: [],
      strategy: "fill_first",
      headers: Redacted.make({}),
      traits: {},
      local: false,
      timeouts: {},
      place: "primary",
      why: {
        provider: origin.provider ?? at,
        model: origin.model ?? at,
        apiMode: origin.api_mode ?? at,
        baseUrl: origin.base_url ?? at
      }
    }
  }
}

const firstFault = (entry: Entry | undefined): string | undefined => Object.values(entry?.faults ?? {}).find(Boolean)

const whyUnusable = (placement: Placement, model: string, apiMode: ApiMode, at: string): string | undefined => {
  const { entry, endpoint, found, profile, provider } = placement
  if (endpoint?.enabled === false) return `${endpoint.at} is disabled. Remove enabled: false to use it.`
  const fault = firstFault(entry) ?? (found.credentials.length === 0 ? found.problems[0] : undefined)
  if (fault !== undefined) return fault
  if (model === "") return `${provider} has no default model. Name one with --model, LOCUM_MODEL or in ${at}.`
  const isAgent = profile?.command !== undefined
  return isAgent === (apiMode === "acp") ? undefined : `${at}: ${provider} does not speak ${apiMode}. Remove api_mode.`
}

const strategyOf = ({ config }: Context, { pool, provider, profile }: Placement): Strategy => {
  const names = [pool, provider, ...(provider === profile?.name ? (profile.aliases ?? []) : [])]
  return names.map((name) => config.strategies.get(slug(name))).find(Boolean) ?? "fill_first"
}

/** Turns one entry into a route. Every role comes through here, so an entry means the same wherever it stands. */
export const resolveEntry = (context: Context, written: Entry): Resolved => {
  const target = targetOf(context, written)
  if (target === undefined) {
    return unplaced(written, written.provider ?? "", written.faults.provider ?? unknownProvider(context, written))
  }
  const placed = place(context, written, target)
  if (Result.isFailure(placed)) {
    return unplaced(written, nameOf(target), firstFault(written) ?? firstFault(target.settings) ?? placed.failure)
  }
  const placement = followKeyPrefix(placed.success)
  const { entry, found, profile, provider } = placement
  const [model, whyModel] = decideModel(placement)
  const [apiMode, whyMode] = decideMode(placement, model)
  const address = withLocalPath(placement, apiMode)
  const tuning = tune(context, written, placement, model, apiMode)
  const credentials = firstFault(entry) ? [] : distinctBy(found.credentials, ({ id }) => id)
  const unusable =
    whyUnusable(placement, model, apiMode, written.at) ?? headerProblem(tuning, entry.origin.extra_headers ?? entry.at)
  return {
    notes: [...placement.notes, ...(unusable === undefined ? found.problems : [])],
    route: {
      provider,
      model,
      apiMode,
      baseUrl: address.baseUrl,
      endpoint: address.endpoint,
      unusable,
      credentials,
      strategy: strategyOf(context, placement),
      ...tuning,
      local: profile?.local === true || isPrivate(address.url),
      place: "primary",
      why: {
        provider: written.origin.provider ?? placement.why,
        model: whyModel,
        apiMode: whyMode,
        baseUrl: placement.why
      }
    }
  }
}
