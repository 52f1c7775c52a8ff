import type { Profile } from "../../../src/providers/profile.ts"
import { attribution, openModels, routedClaudeCache, routerQuirks } from "../shared.ts"

const profile: Profile = {
  name: "ai-gateway",
  aliases: ["vercel", "vercel-ai-gateway", "ai_gateway", "aigateway"],
  display_name: "Vercel AI Gateway",
  base_url: "https://ai-gateway.vercel.sh/v1",
  base_url_env: "AI_GATEWAY_BASE_URL",
  env_vars: ["AI_GATEWAY_API_KEY"],
  default_model: "anthropic/claude-sonnet-4.6",
  aux_model: "google/gemini-3-flash",
  headers: attribution,
  rules: [{ on: "chat_completions", quirks: routerQuirks }, ...openModels, routedClaudeCache]
}

export default profile
