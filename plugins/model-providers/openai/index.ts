import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "openai",
  aliases: ["openai-api"],
  display_name: "OpenAI",
  // OpenAI's own hosts speak Responses; a proxy in their place gets Chat Completions unless told otherwise.
  base_url: "https://api.openai.com/v1",
  base_url_env: "OPENAI_BASE_URL",
  hosts: ["*.api.openai.com"],
  env_vars: ["OPENAI_API_KEY"],
  default_model: "gpt-5.6-sol",
  fallback_models: ["gpt-5.6-sol", "gpt-5.6-terra", "gpt-5.6-luna"],
  aux_model: "gpt-5.4-mini",
  key_url: "https://platform.openai.com/api-keys",
  rules: [
    // A proxy in OpenAI's place may want the prefix.
    { on: "codex_responses", quirks: { session_field: "prompt_cache_key", strip_model_prefix: "openai/" } },
    { model: "^(openai/)?gpt-[5-9](?!.*-chat)", quirks: { custom_tools: true } }
  ]
}

export default profile
