import type { Profile } from "../../../src/providers/profile.ts"
import { openModels, routedClaudeCache, routerQuirks } from "../shared.ts"

const profile: Profile = {
  name: "nous",
  aliases: ["nous-portal", "nousresearch"],
  display_name: "Nous Portal",
  base_url: "https://inference-api.nousresearch.com/v1",
  base_url_env: "NOUS_INFERENCE_BASE_URL",
  auth: "login",
  default_model: "anthropic/claude-sonnet-5",
  fallback_models: ["anthropic/claude-sonnet-5", "anthropic/claude-opus-4.8", "anthropic/claude-haiku-4.5"],
  aux_model: "google/gemini-3.6-flash",
  provider_routing: true,
  quirks: { auth_header: "bearer" },
  rules: [
    ...openModels,
    {
      on: "chat_completions",
      quirks: { ...routerQuirks, session_field: "session_id", efforts: { ...routerQuirks.efforts, none: {} } }
    },
    routedClaudeCache,
    { model: "^anthropic/", api_mode: "anthropic_messages" }
  ]
}

export default profile
