import type { ApiMode } from "../core/api-mode.ts"
import { familyTraits } from "./families.ts"
import { hostMatches } from "./hosts.ts"
import type { Profile, Rule } from "./profile.ts"
import type { Traits } from "./traits.ts"

/** The first that fits wins. Paths are tested without a closing slash. */
const urlRules: ReadonlyArray<{ readonly host?: string; readonly path?: RegExp; readonly mode: ApiMode }> = [
  { path: /\/anthropic(\/v1)?$/, mode: "anthropic_messages" },
  { host: "api.anthropic.com", mode: "anthropic_messages" },
  { host: "api.kimi.com", path: /^\/coding(\/|$)/, mode: "anthropic_messages" },
  { path: /\/v1(beta)?\/openai$/, mode: "chat_completions" },
  { path: /\/openai\/deployments\/[^/]+$/, mode: "chat_completions" },
  { host: "generativelanguage.googleapis.com", mode: "gemini_native" },
  { host: "bedrock-runtime.{region}.amazonaws.com", path: /^\/openai(\/|$)/, mode: "chat_completions" },
  { host: "bedrock-runtime.{region}.amazonaws.com", mode: "bedrock_converse" },
  { host: "chatgpt.com", path: /^\/backend-api\/codex$/, mode: "codex_responses" },
  { host: "api.openai.com", mode: "codex_responses" },
  { host: "*.api.openai.com", mode: "codex_responses" },
  { host: "api.x.ai", mode: "codex_responses" },
  { host: "api.meta.ai", mode: "codex_responses" },
  { host: "api.actual.inc", mode: "codex_responses" },
  { host: "api.router.com", mode: "codex_responses" }
]

/** The protocol that a base URL is known to speak. */
export const apiModeForUrl = (url: URL): ApiMode | undefined => {
  const path = url.pathname.toLowerCase().replace(/\/$/, "")
  return urlRules.find(
    (rule) => (rule.path?.test(path) ?? true) && (rule.host === undefined || hostMatches(rule.host, url))
  )?.mode
}

/** People copy ids from aggregators, which put the vendor first. The provider's own names count as that prefix too. */
const prefixIn = ({ name, aliases = [], quirks }: Profile, model: string): string | undefined => {
  const vendor = quirks?.strip_model_prefix
  if (vendor === undefined) return undefined
  const prefixes = [vendor, ...[name, ...aliases].map((known) => `${known}/`)]
  const found = prefixes.find((prefix) => model.toLowerCase().startsWith(prefix.toLowerCase()))
  return found && model.slice(0, found.length)
}

const rulesFor = (profile: Profile, model: string): ReadonlyArray<Rule> => {
  const id = model.slice(prefixIn(profile, model)?.length)
  return profile.rules?.filter((rule) => rule.model === undefined || new RegExp(rule.model, "i").test(id)) ?? []
}

/** The protocol that this provider serves this model on, where that depends on the model. */
export const apiModeForModel = (profile: Profile, model: string): ApiMode | undefined =>
  rulesFor(profile, model).findLast((rule) => rule.api_mode !== undefined)?.api_mode

/** The family's traits, then the profile's quirks, then its rules. Each trait replaces an earlier one whole. */
export const traitsOf = (profile: Profile | undefined, model: string, apiMode: ApiMode): Traits => {
  const traits: Traits = { ...familyTraits(model, apiMode), ...profile?.quirks }
  if (profile === undefined) return traits
  for (const rule of rulesFor(profile, model)) if ((rule.on ?? apiMode) === apiMode) Object.assign(traits, rule.quirks)
  const prefix = prefixIn(profile, model)
  return prefix === undefined ? traits : { ...traits, strip_model_prefix: prefix }
}
