import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { slug } from "../../config/config.ts"
import type { ApiMode } from "../../core/api-mode.ts"
import { isLoopback } from "../../providers/hosts.ts"
import { apiModeForUrl } from "../../providers/rules.ts"
import { type Address, parseAddress } from "../../resolve/address.ts"
import type { Settings, Snapshot } from "../../resolve/Settings.ts"
import { UsageError } from "../failure.ts"
import type * as flags from "../flags.ts"
import type { Named } from "../provider-name.ts"
import { currentSettings } from "../runtime.ts"
import { askText, choose } from "../terminal/prompts.ts"

export interface Endpoint {
  readonly baseUrl: string | undefined
  readonly apiMode: ApiMode | undefined
  readonly endpointName: string | undefined
}

const protocols = [
  { title: "OpenAI Chat Completions (most servers)", value: undefined },
  { title: "Anthropic Messages", value: "anthropic_messages" },
  { title: "OpenAI Responses", value: "codex_responses" }
] as const

const urlProblem = (text: string) => {
  const address = parseAddress(text)
  if (address === undefined) return "That is not a URL. Write it like https://host/v1."
  const holdsSecret = address.basicAuth !== undefined || Object.keys(address.secretQuery).length > 0
  return holdsSecret ? "That URL holds a secret, and config.yaml is no place for one. Give the key apart." : undefined
}

/** A name that is taken by an endpoint at this very URL is that endpoint. */
const nameProblem = ({ config, registry }: Snapshot, address: Address, name: string) => {
  if (!/^[a-z\d][\w.-]*$/i.test(name)) return "A name takes letters, digits, dots and hyphens."
  const declared = config.endpoints.get(slug(name))
  const isSame = declared !== undefined && parseAddress(declared.base_url ?? "")?.endpoint === address.endpoint
  const isTaken = declared !== undefined || registry.find(name) !== undefined || /^(main|auto)$/i.test(name)
  return isTaken && !isSame ? `The name ${name} is taken.` : undefined
}

const suggestName = ({ url }: Address) =>
  [isLoopback(url) ? "localhost" : url.hostname.replace(/^api\./, "").replace(/[^\w.-]/g, ""), url.port]
    .filter(Boolean)
    .join("-")

const checked = (problem: string | undefined) =>
  problem === undefined ? Effect.void : Effect.fail(new UsageError({ message: problem }))

/** Asks where a provider is, if it has no URL of its own or is a server that people move. */
export const pickEndpoint: (
  provider: Named,
  options: Partial<flags.Input<typeof flags.picker>>,
  isScripted: boolean
) => Effect.Effect<Endpoint, UsageError, Settings> = Effect.fnUntraced(function* (provider, options, isScripted) {
  const snapshot = yield* currentSettings
  const { profile } = provider
  const isCustom = provider.pool === "custom"
  const isInEnvironment = profile?.base_url_env !== undefined && snapshot.env[profile.base_url_env]
  const needsUrl = isCustom || (profile !== undefined && !isInEnvironment && (profile.local || !profile.base_url))
  const main = Result.getOrUndefined(snapshot.chain({ role: "main" }))?.routes[0]
  // An entry that stays at the main model's URL says none, and so keeps the main model's key.
  const current = main?.provider === provider.name ? main.baseUrl : profile?.base_url
  if (options.baseUrl !== undefined) yield* checked(urlProblem(options.baseUrl))
  const typed =
    options.baseUrl ??
    (needsUrl && !isScripted
      ? yield* askText(
          {
            message: isCustom ? "Base URL, such as localhost:8000/v1" : "Base URL",
            initial: current,
            problem: urlProblem
          },
          "--base-url"
        )
      : undefined)
  const address =
    typed === undefined || (options.baseUrl === undefined && typed === current) ? undefined : parseAddress(typed)
  const stated = options.apiMode ?? address?.apiMode
  if (!isCustom || address === undefined) return { baseUrl: address?.baseUrl, apiMode: stated, endpointName: undefined }

  const isPlain = isScripted || stated !== undefined || apiModeForUrl(address.url) !== undefined
  const apiMode = isPlain ? stated : yield* choose<ApiMode | undefined>("Protocol", protocols, "--api-mode")
  // A key is kept under its endpoint's name, so that it can never follow `custom` to another URL.
  const problem = (name: string) => nameProblem(snapshot, address, name)
  const endpointName =
    options.name ??
    (isScripted
      ? options.type && suggestName(address)
      : yield* askText({ message: "A name for it", initial: suggestName(address), problem }, "--name"))
  if (endpointName !== undefined) yield* checked(problem(endpointName))
  return { baseUrl: address.baseUrl, apiMode, endpointName }
})
