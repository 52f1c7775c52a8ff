import type { Protocol } from "locum/testing"

/** A server of the simulated world, and how a config names it. Nothing is ever sent to these hosts. */
export interface Site {
  readonly host: string
  readonly protocol: Protocol
  readonly entry: { readonly provider: string; readonly base_url?: string }
  /** The variable whose keys may go here. */
  readonly variable?: string
  /** Declared under `providers`. */
  readonly named?: boolean
}

const vendor = (provider: string, host: string, protocol: Protocol, variable: string): Site => ({
  host,
  protocol,
  entry: { provider },
  variable
})

const named = (provider: string, protocol: Protocol): Site => ({
  ...vendor(provider, `${provider}.test`, protocol, `${provider.toUpperCase()}_KEY`),
  named: true
})

const at = (provider: string, host: string): Site => ({
  host,
  protocol: "chat_completions",
  entry: { provider, base_url: `https://${host}/v1` }
})

/** A name is enough to reach these. */
export const byName: ReadonlyArray<Site> = [
  vendor("openrouter", "openrouter.ai", "chat_completions", "OPENROUTER_API_KEY"),
  vendor("anthropic", "api.anthropic.com", "anthropic_messages", "ANTHROPIC_API_KEY"),
  vendor("deepseek", "api.deepseek.com", "chat_completions", "DEEPSEEK_API_KEY"),
  vendor("gemini", "generativelanguage.googleapis.com", "gemini_native", "GEMINI_API_KEY"),
  named("alpha", "chat_completions"),
  named("beta", "codex_responses"),
  named("gamma", "anthropic_messages")
]

/** These have no key of their own, and must not be lent one. */
export const keyless: ReadonlyArray<Site> = [at("custom", "keyless.test"), at("custom", "api.openai.com.proxy.test")]

/** Outside `model`, a URL off the vendor's hosts replaces the provider, so these get no key either. */
export const disguised: ReadonlyArray<Site> = [
  at("deepseek", "api.deepseek.com.proxy.test"),
  at("openrouter", "notopenrouter.test")
]

export const sites: ReadonlyArray<Site> = [...byName, ...keyless, ...disguised]

/** Always set, for providers that no config here names. */
export const decoys = ["OPENAI_API_KEY", "XAI_API_KEY", "GLM_API_KEY", "HF_TOKEN", "GITHUB_TOKEN"]

export const keyOf = (variable: string, index: number): string => `secret-${variable}-${index}`

export const keysIn = (text: string): ReadonlyArray<string> => [...new Set(text.match(/secret-[A-Z_]+-\d/g))]
