import type { Dialect, Protocol } from "locum/testing"

export interface Service {
  readonly name: string
  /** The profile whose quirks apply. */
  readonly provider: string
  readonly protocol: Protocol
  readonly model: string
  readonly dialect?: Dialect
  /** It issues signatures or ciphertext. */
  readonly seals?: boolean
  /** It differs little from another, so it is not paired with all the rest. */
  readonly variant?: boolean
}

export const services: ReadonlyArray<Service> = [
  { name: "Chat", provider: "openai", protocol: "chat_completions", model: "gpt-4.1" },
  { name: "Responses", provider: "openai", protocol: "codex_responses", model: "gpt-5.2", seals: true },
  { name: "Messages", provider: "anthropic", protocol: "anthropic_messages", model: "claude-sonnet-4-6", seals: true },
  { name: "Gemini", provider: "gemini", protocol: "gemini_native", model: "gemini-3-flash-preview", seals: true },
  {
    name: "Converse",
    provider: "bedrock",
    protocol: "bedrock_converse",
    model: "us.anthropic.claude-sonnet-4-6",
    seals: true
  },
  {
    name: "Haiku",
    variant: true,
    provider: "anthropic",
    protocol: "anthropic_messages",
    model: "claude-haiku-4-5",
    seals: true
  },
  {
    name: "Codex",
    variant: true,
    provider: "openai-codex",
    protocol: "codex_responses",
    model: "gpt-5.5",
    dialect: "codex",
    seals: true
  },
  {
    name: "DeepSeek",
    provider: "deepseek",
    protocol: "chat_completions",
    model: "deepseek-v4-pro",
    dialect: "deepseek"
  },
  {
    name: "Mistral",
    provider: "mistral",
    protocol: "chat_completions",
    model: "mistral-large-latest",
    dialect: "mistral"
  },
  {
    name: "OpenRouter",
    variant: true,
    provider: "openrouter",
    protocol: "chat_completions",
    model: "anthropic/claude-sonnet-4.6",
    dialect: "openrouter",
    seals: true
  },
  {
    name: "Gemini on Chat",
    variant: true,
    provider: "gemini",
    protocol: "chat_completions",
    model: "gemini-3-flash-preview",
    dialect: "gemini",
    seals: true
  }
]
