import type { Profile } from "../../../src/providers/profile.ts"
import { chatEfforts } from "../shared.ts"

const profile: Profile = {
  name: "cerebras",
  display_name: "Cerebras",
  // CEREBRAS_BASE_URL is not read: Cerebras's SDK takes it to hold no path.
  base_url: "https://api.cerebras.ai/v1",
  env_vars: ["CEREBRAS_API_KEY"],
  default_model: "gpt-oss-120b",
  fallback_models: ["gpt-oss-120b", "qwen-3.8-27b"],
  key_url: "https://cloud.cerebras.ai",
  quirks: { max_tokens_field: "max_completion_tokens" },
  rules: [{ model: "^qwen-3\\.", quirks: { efforts: chatEfforts("none", "low", "medium", "high") } }]
}

export default profile
