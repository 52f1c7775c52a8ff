import type { Profile } from "../../../src/providers/profile.ts"
import { chatEfforts } from "../shared.ts"

const profile: Profile = {
  name: "groq",
  display_name: "Groq",
  // GROQ_BASE_URL is not read: Groq's SDK takes it to hold no path.
  base_url: "https://api.groq.com/openai/v1",
  env_vars: ["GROQ_API_KEY"],
  default_model: "openai/gpt-oss-120b",
  fallback_models: ["openai/gpt-oss-120b", "openai/gpt-oss-20b"],
  aux_model: "openai/gpt-oss-20b",
  key_url: "https://console.groq.com/keys",
  quirks: { max_tokens_field: "max_completion_tokens", structured_output: "json_object" },
  rules: [
    { model: "gpt-oss", quirks: { structured_output: "schema" } },
    { model: "qwen3", quirks: { efforts: { ...chatEfforts("none"), medium: { reasoning_effort: "default" } } } },
    { model: "qwen3\\.[89]", quirks: { efforts: chatEfforts("none", "low", "medium", "high") } }
  ]
}

export default profile
