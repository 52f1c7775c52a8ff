import type { Profile } from "../../../src/providers/profile.ts"
import { nestedEfforts } from "../shared.ts"

const profile: Profile = {
  name: "meta-ai",
  aliases: ["meta", "muse", "muse-spark", "model-api", "msl"],
  display_name: "Meta Model API",
  api_mode: "codex_responses",
  base_url: "https://api.meta.ai/v1",
  base_url_env: "META_BASE_URL",
  env_vars: ["MODEL_API_KEY", "META_API_KEY", "META_MODEL_API_KEY"],
  // These names are too common to say that this provider is meant.
  general_env_vars: ["MODEL_API_KEY", "META_API_KEY"],
  default_model: "muse-spark-1.2",
  fallback_models: ["muse-spark-1.2", "muse-spark-1.2-contributor"],
  quirks: { vision: true, default_max_tokens: 16384 },
  rules: [{ on: "codex_responses", quirks: { efforts: nestedEfforts("minimal", "low", "medium", "high", "xhigh") } }]
}

export default profile
