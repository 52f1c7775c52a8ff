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

const fits = (rule: Rule, model: string): boolean => rule.model === undefined || new RegExp(rule.model, "i").test(model)

/** The protocol that this provider serves this model on, where that depends on the model. */
export const apiModeForModel = (profile: Profile, model: string): ApiMode | undefined =>
  profile.rules?.findLast((rule) => rule.api_mode !== undefined && fits(rule, model))?.api_mode

/** The family's traits, then the profile's quirks, then its rules. Each trait replaces an earlier one whole. */
export const traitsOf = (profile: Profile | undefined, model: string, apiMode: ApiMode): Traits => {
  const traits: Traits = { ...familyTraits(model, apiMode), ...profile?.quirks }
  for (const rule of profile?.rules ?? []) {
    if ((rule.on ?? apiMode) === apiMode && fits(rule, model)) Object.assign(traits, rule.quirks)
  }
  return traits
}
