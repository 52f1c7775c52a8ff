import type { Profile } from "../../../src/providers/profile.ts"
import { openModels, routedClaudeCache, routerQuirks } from "../shared.ts"

const profile: Profile = {
  name: "kilocode",
  aliases: ["kilo-code", "kilo", "kilo-gateway"],
  display_name: "Kilo Code",
  base_url: "https://api.kilo.ai/api/gateway",
  base_url_env: "KILOCODE_BASE_URL",
  env_vars: ["KILOCODE_API_KEY"],
  default_model: "anthropic/claude-sonnet-4.6",
  fallback_models: ["anthropic/claude-sonnet-4.6", "anthropic/claude-opus-4.6", "openai/gpt-5.4"],
  aux_model: "google/gemini-3.6-flash",
  quirks: routerQuirks,
  rules: [...openModels, routedClaudeCache]
}

export default profile
