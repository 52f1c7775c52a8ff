import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "arcee",
  aliases: ["arcee-ai", "arceeai"],
  display_name: "Arcee AI",
  base_url: "https://api.arcee.ai/api/v1",
  base_url_env: "ARCEE_BASE_URL",
  env_vars: ["ARCEEAI_API_KEY"],
  default_model: "trinity-large-thinking",
  fallback_models: ["trinity-large-thinking", "trinity-large-preview", "trinity-mini"],
  rules: openModels
}

export default profile
