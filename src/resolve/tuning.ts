import * as Redacted from "effect/Redacted"
import { resolve } from "node:path"
import type { Config, ModelSettings } from "../config/config.ts"
import { expandTilde } from "../config/home.ts"
import { variable } from "../config/variables.ts"
import type { ApiMode } from "../core/api-mode.ts"
import type { Effort } from "../core/effort.ts"
import type { Headers } from "../core/http.ts"
import { defined, type JsonObject } from "../core/json.ts"
import type { Profile } from "../providers/profile.ts"
import { traitsOf } from "../providers/rules.ts"
import type { Traits } from "../providers/traits.ts"
import type { Context } from "./context.ts"
import type { Route } from "./route.ts"
import type { Placement } from "./place.ts"

const unlessEmpty = <A extends object>(record: A): A | undefined =>
  Object.keys(record).length > 0 ? record : undefined

/** `anthropic/claude-opus-4.6` and `claude-opus-4-6` are one model. */
const bareModel = (id: string): string =>
  id
    .slice(id.lastIndexOf("/") + 1)
    .toLowerCase()
    .replaceAll(".", "-")

const effortFor = ({ reasoning }: Config, provider: string, model: string): Effort | undefined => {
  const exact = [`${provider}:${model}`, `${provider}/${model}`, model].map((id) =>
    reasoning.overrides.get(id.toLowerCase())
  )
  const bare = bareModel(model)
  return exact.find(Boolean) ?? [...reasoning.overrides].find(([id]) => bareModel(id) === bare)?.[1] ?? reasoning.effort
}

/** The body fields that the config's sections for one vendor stand for. */
const vendorBody = (config: Config, profile: Profile | undefined, model: string, apiMode: ApiMode): JsonObject => {
  const { guardrail_identifier, guardrail_version = "DRAFT", trace } = config.guardrail
  const score = config.openrouter.min_coding_score
  const routed = profile?.provider_routing === true && apiMode === "chat_completions"
  return defined({
    provider: routed ? unlessEmpty(defined(config.providerRouting)) : undefined,
    plugins:
      score !== undefined && model === "openrouter/pareto-code"
        ? [{ id: "pareto-router", min_coding_score: score }]
        : undefined,
    guardrailConfig:
      guardrail_identifier !== undefined && apiMode === "bedrock_converse"
        ? defined({ guardrailIdentifier: guardrail_identifier, guardrailVersion: guardrail_version, trace })
        : undefined
  })
}

const headersOf = ({ openrouter }: Config, { profile, entry, address }: Placement): Headers => {
  const cache = profile?.name === "openrouter" ? openrouter.response_cache : undefined
  return defined({
    ...Object.fromEntries(Object.entries(profile?.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value])),
    ...(cache !== undefined && { "x-openrouter-cache": String(cache) }),
    ...(cache && { "x-openrouter-cache-ttl": openrouter.response_cache_ttl?.toString() }),
    ...(address.basicAuth && { authorization: Redacted.value(address.basicAuth) }),
    ...(entry.extra_headers && Redacted.value(entry.extra_headers))
  })
}

const commandOf = ({ env }: Context, profile: Profile | undefined): Route["command"] => {
  if (profile?.command === undefined) return undefined
  const first = (names: ReadonlyArray<string> = []) => names.map((name) => variable(env, name)).find(Boolean)
  const words = first(profile.command.args_env)?.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g)
  return {
    program: first(profile.command.program_env) ?? profile.command.program,
    args: words?.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")) ?? profile.command.args,
    env: Redacted.make(env)
  }
}

type Tuning = Pick<Route, "headers" | "traits" | "effort" | "maxTokens" | "cacheTtl" | "timeouts" | "tls" | "command">

/** How a placed entry is addressed. Its own settings beat its endpoint's for that model, which beat the endpoint's. */
export const tune = (
  context: Context,
  own: ModelSettings,
  placement: Placement,
  model: string,
  apiMode: ApiMode
): Tuning => {
  const { config, env, home } = context
  const { entry, endpoint, profile, address } = placement
  const forModel = endpoint?.models.get(model)
  const setting = <K extends keyof ModelSettings>(key: K) => own[key] ?? forModel?.[key] ?? endpoint?.[key]
  const known = traitsOf(profile, model, apiMode)
  const bodies = [
    known.extra_body,
    vendorBody(config, profile, model, apiMode),
    endpoint?.extra_body,
    forModel?.extra_body,
    own.extra_body
  ]
  const traits: Traits = {
    ...known,
    context_length: setting("context_length") ?? known.context_length,
    vision: setting("vision") ?? known.vision,
    tools: setting("tools") ?? known.tools,
    session_header: entry.session_affinity_header?.toLowerCase() ?? known.session_header,
    query: unlessEmpty({ ...known.query, ...address.secretQuery }),
    extra_body: unlessEmpty(bodies.reduce<JsonObject>((all, body) => ({ ...all, ...body }), {}))
  }
  const caFile = entry.ssl_ca_cert && resolve(home ?? "", expandTilde(entry.ssl_ca_cert, env))
  return {
    headers: Redacted.make(headersOf(config, placement)),
    traits,
    effort: setting("reasoning_effort") ?? effortFor(config, placement.provider, model),
    maxTokens: setting("max_tokens"),
    cacheTtl: config.cacheTtl,
    timeouts: {
      request: setting("request_timeout_seconds"),
      firstOutput: setting("first_output_timeout_seconds"),
      stale: setting("stale_timeout_seconds")
    },
    tls: caFile || entry.ssl_verify === false ? { verify: entry.ssl_verify ?? true, caFile } : undefined,
    command: commandOf(context, profile)
  }
}

/** Why a route's headers cannot be sent. A value is never repeated. */
export const headerProblem = ({ headers, traits }: Tuning, at: string): string | undefined => {
  const all = Object.entries({
    ...Redacted.value(headers),
    ...(traits.session_header && { [traits.session_header]: "" })
  })
  if (all.some(([name]) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name)))
    return `${at} has a header whose name is not valid. Use letters, digits and hyphens.`
  const [name] = all.find(([, value]) => !/^[\t -~]*$/.test(value)) ?? []
  return name && `${at}: the header ${name} holds a line break or a character that is not ASCII. Remove it.`
}
