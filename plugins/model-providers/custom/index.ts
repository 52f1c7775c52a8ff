import type { Profile } from "../../../src/providers/profile.ts"
import { selfHosted } from "../shared.ts"

const profile: Profile = {
  name: "custom",
  aliases: ["local"],
  display_name: "Custom endpoint",
  base_url_env: "CUSTOM_BASE_URL",
  rules: selfHosted
}

export default profile
