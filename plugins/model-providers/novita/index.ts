import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "novita",
  aliases: ["novita-ai", "novitaai"],
  display_name: "NovitaAI",
  base_url: "https://api.novita.ai/openai/v1",
  base_url_env: "NOVITA_BASE_URL",
  env_vars: ["NOVITA_API_KEY"],
  default_model: "moonshotai/kimi-k2.5",
  fallback_models: ["moonshotai/kimi-k2.5", "minimax/minimax-m2.7", "zai-org/glm-5"],
  aux_model: "deepseek/deepseek-v3-0324",
  rules: openModels
}

export default profile
