import { eachLevel } from "../../../src/providers/levels.ts"
import type { Profile, Rule } from "../../../src/providers/profile.ts"
import { attribution, openModels, routedClaudeCache, routerQuirks } from "../shared.ts"

/** From Claude 4.6 on, `reasoning` turns thinking on and `verbosity` sets its level. Some cannot be told to stop. */
const adaptiveClaude: Rule = {
  model: "claude-([a-z]+-)?(4[.-][6-9]|[5-9])(?!\\d)",
  on: "chat_completions",
  quirks: {
    efforts: {
      none: {},
      ...eachLevel(["low", "medium", "high", "xhigh", "max"], (level) => ({
        reasoning: { effort: level === "max" ? "xhigh" : level },
        verbosity: level
      }))
    }
  }
}

const profile: Profile = {
  name: "openrouter",
  aliases: ["or"],
  display_name: "OpenRouter",
  base_url: "https://openrouter.ai/api/v1",
  base_url_env: "OPENROUTER_BASE_URL",
  hosts: ["*.openrouter.ai"],
  env_vars: ["OPENROUTER_API_KEY"],
  key_scope: "vendor",
  default_model: "anthropic/claude-sonnet-4.6",
  fallback_models: [
    "anthropic/claude-sonnet-4.6",
    "openai/gpt-5.4",
    "deepseek/deepseek-chat",
    "google/gemini-3.7-flash"
  ],
  aux_model: "google/gemini-3.6-flash",
  headers: attribution,
  provider_routing: true,
  key_url: "https://openrouter.ai/keys",
  quirks: { ...routerQuirks, session_field: "session_id" },
  rules: [
    ...openModels,
    routedClaudeCache,
    adaptiveClaude,
    { model: "^x-ai/", quirks: { session_header: "x-grok-conv-id" } }
  ]
}

export default profile
