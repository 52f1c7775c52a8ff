import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "gmi",
  aliases: ["gmi-cloud", "gmicloud"],
  display_name: "GMI Cloud",
  base_url: "https://api.gmi-serving.com/v1",
  base_url_env: "GMI_BASE_URL",
  env_vars: ["GMI_API_KEY"],
  default_model: "zai-org/GLM-5.1-FP8",
  fallback_models: ["zai-org/GLM-5.1-FP8", "deepseek-ai/DeepSeek-V3.2", "moonshotai/Kimi-K2.5"],
  aux_model: "google/gemini-3.1-flash-lite-preview",
  rules: openModels
}

export default profile
