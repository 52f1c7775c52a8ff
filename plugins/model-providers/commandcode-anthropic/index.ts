import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "commandcode-anthropic",
  aliases: ["commandcode-claude"],
  display_name: "CommandCode (Anthropic)",
  api_mode: "anthropic_messages",
  base_url: "https://api.commandcode.ai/provider/v1",
  base_url_env: "COMMANDCODE_ANTHROPIC_BASE_URL",
  env_vars: ["COMMANDCODE_API_KEY"],
  default_model: "claude-sonnet-4-6",
  fallback_models: ["claude-sonnet-4-6", "claude-opus-4-7"],
  aux_model: "claude-haiku-4-5-20251001",
  quirks: { auth_header: "bearer" }
}

export default profile
