import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "openai-codex",
  aliases: ["codex", "openai_codex"],
  display_name: "OpenAI Codex",
  api_mode: "codex_responses",
  base_url: "https://chatgpt.com/backend-api/codex",
  base_url_env: "HERMES_CODEX_BASE_URL",
  auth: "login",
  default_model: "gpt-5.6-sol",
  fallback_models: ["gpt-5.6-sol", "gpt-5.5", "gpt-5.4", "gpt-5.4-mini"],
  headers: { originator: "locum" },
  quirks: {
    strip_model_prefix: "openai/",
    custom_tools: true,
    stream_only: true,
    temperature: "omit",
    session_header: "session_id",
    session_field: "prompt_cache_key",
    omit_fields: [
      "max_output_tokens",
      "temperature",
      "top_p",
      "frequency_penalty",
      "presence_penalty",
      "seed",
      "metadata",
      "truncation"
    ]
  }
}

export default profile
