import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "commandcode",
  aliases: ["commandcode-chat"],
  display_name: "CommandCode",
  base_url: "https://api.commandcode.ai/provider/v1",
  base_url_env: "COMMANDCODE_BASE_URL",
  env_vars: ["COMMANDCODE_API_KEY"],
  default_model: "deepseek/deepseek-v4-pro",
  fallback_models: ["deepseek/deepseek-v4-pro", "deepseek/deepseek-v4-flash", "moonshotai/Kimi-K2.6"],
  aux_model: "deepseek/deepseek-v4-flash",
  rules: openModels
}

export default profile
