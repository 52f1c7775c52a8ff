import type { Profile } from "../../../src/providers/profile.ts"
import { attribution, openModels, paddedModels } from "../shared.ts"

const profile: Profile = {
  name: "opencode-zen",
  aliases: ["opencode", "opencode_zen", "zen"],
  display_name: "OpenCode Zen",
  base_url: "https://opencode.ai/zen/v1",
  base_url_env: "OPENCODE_ZEN_BASE_URL",
  env_vars: ["OPENCODE_ZEN_API_KEY"],
  default_model: "kimi-k2.6",
  fallback_models: ["kimi-k2.6", "kimi-k2.5", "gpt-5.5"],
  aux_model: "gemini-3-flash",
  headers: attribution,
  quirks: { session_header: "x-opencode-session" },
  rules: [
    ...openModels,
    paddedModels,
    { model: "^(claude-|qwen)", api_mode: "anthropic_messages" },
    { model: "^(gpt-|grok-|muse-spark)", api_mode: "codex_responses" }
  ]
}

export default profile
