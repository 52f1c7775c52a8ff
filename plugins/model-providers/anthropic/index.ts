import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "anthropic",
  aliases: ["claude", "claude-oauth", "claude-code"],
  display_name: "Anthropic",
  api_mode: "anthropic_messages",
  base_url: "https://api.anthropic.com",
  base_url_env: "ANTHROPIC_BASE_URL",
  env_vars: ["ANTHROPIC_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY"],
  bearer_env_vars: ["ANTHROPIC_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
  // Another program's login.
  general_env_vars: ["CLAUDE_CODE_OAUTH_TOKEN"],
  default_model: "claude-sonnet-5",
  fallback_models: ["claude-sonnet-5", "claude-opus-4-8", "claude-opus-4-7", "claude-sonnet-4-6"],
  aux_model: "claude-haiku-4-5-20251001",
  key_url: "https://platform.claude.com/settings/keys",
  rules: [{ model: "^(anthropic/)?claude-", quirks: { strip_model_prefix: "anthropic/", hyphenate_model: true } }]
}

export default profile
