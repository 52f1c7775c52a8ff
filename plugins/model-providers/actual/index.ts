import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "actual",
  aliases: ["actual-computer", "actualcomputer", "aci"],
  display_name: "Actual Computer",
  api_mode: "codex_responses",
  base_url: "https://api.actual.inc/v1",
  base_url_env: "ACTUAL_BASE_URL",
  env_vars: ["ACTUAL_API_KEY"],
  quirks: { default_path: "/v1" }
}

export default profile
