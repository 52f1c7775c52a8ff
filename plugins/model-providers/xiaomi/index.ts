import type { Profile } from "../../../src/providers/profile.ts"
import { paddedModels } from "../shared.ts"

const profile: Profile = {
  name: "xiaomi",
  aliases: ["mimo", "xiaomi-mimo"],
  display_name: "Xiaomi MiMo",
  base_url: "https://api.xiaomimimo.com/v1",
  base_url_env: "XIAOMI_BASE_URL",
  hosts: ["*.xiaomimimo.com"],
  env_vars: ["XIAOMI_API_KEY"],
  default_model: "mimo-v2.5-pro",
  fallback_models: ["mimo-v2.5-pro", "mimo-v2.5", "mimo-v2-flash"],
  vision_model: "mimo-v2.5",
  quirks: { strip_model_prefix: "xiaomi/" },
  rules: [paddedModels]
}

export default profile
