import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "router",
  aliases: ["ramp-router", "ramp", "router.com"],
  display_name: "Ramp Router",
  api_mode: "codex_responses",
  base_url: "https://api.router.com/v1",
  base_url_env: "RAMP_ROUTER_BASE_URL",
  env_vars: ["RAMP_ROUTER_API_KEY", "ROUTER_API_KEY"],
  general_env_vars: ["ROUTER_API_KEY"],
  default_model: "gpt-5.4-mini",
  aux_model: "gpt-5.4-mini"
}

export default profile
