import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "deepinfra",
  aliases: ["deep-infra", "deepinfra-ai"],
  display_name: "DeepInfra",
  base_url: "https://api.deepinfra.com/v1/openai",
  base_url_env: "DEEPINFRA_BASE_URL",
  env_vars: ["DEEPINFRA_API_KEY"],
  default_model: "deepseek-ai/DeepSeek-V4-Flash",
  aux_model: "deepseek-ai/DeepSeek-V4-Flash",
  rules: openModels
}

export default profile
