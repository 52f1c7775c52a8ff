import type { Profile } from "../../../src/providers/profile.ts"
import { selfHosted } from "../shared.ts"

const profile: Profile = {
  name: "lmstudio",
  aliases: ["lm-studio", "lm_studio"],
  display_name: "LM Studio",
  base_url: "http://127.0.0.1:1234/v1",
  base_url_env: "LM_BASE_URL",
  env_vars: ["LM_API_KEY"],
  local: true,
  rules: selfHosted
}

export default profile
