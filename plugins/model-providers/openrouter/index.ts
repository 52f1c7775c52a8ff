import type { Profile } from "../../../src/providers/profile.ts"
import { attribution, openModels, routedAdaptiveClaude, routedClaudeCache, routerQuirks } from "../shared.ts"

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
    routedAdaptiveClaude,
    { model: "^x-ai/", quirks: { session_header: "x-grok-conv-id" } }
  ]
}

export default profile
