import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "copilot",
  aliases: ["github-copilot", "github-models", "github-model", "github"],
  display_name: "GitHub Copilot",
  base_url: "https://api.githubcopilot.com",
  base_url_env: "COPILOT_API_BASE_URL",
  hosts: ["*.githubcopilot.com", "api.*.githubcopilot.com"],
  env_vars: ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"],
  general_env_vars: ["GH_TOKEN", "GITHUB_TOKEN"],
  key_scope: "vendor",
  key_exchange: "copilot",
  auth: "login",
  default_model: "gpt-5.4",
  fallback_models: ["gpt-5.4", "gpt-5.4-mini", "gpt-5-mini", "gpt-5.3-codex"],
  aux_model: "gpt-5-mini",
  headers: { "openai-intent": "conversation-edits" },
  quirks: {
    strip_model_prefix: "openai/",
    max_tokens_field: "max_completion_tokens",
    // Only a request that a user began counts against the plan.
    initiator_header: "x-initiator",
    vision_headers: { "copilot-vision-request": "true" }
  },
  rules: [{ model: "^gpt-(?!5-mini)([5-9]|\\d\\d(?!-turbo))", api_mode: "codex_responses" }]
}

export default profile
