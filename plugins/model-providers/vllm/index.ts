import type { Profile } from "../../../src/providers/profile.ts"
import { selfHosted } from "../shared.ts"

const profile: Profile = {
  name: "vllm",
  display_name: "vLLM",
  base_url: "http://127.0.0.1:8000/v1",
  base_url_env: "VLLM_BASE_URL",
  env_vars: ["VLLM_API_KEY"],
  local: true,
  rules: selfHosted
}

export default profile
