import type { Profile } from "../../../src/providers/profile.ts"
import { selfHosted } from "../shared.ts"

const profile: Profile = {
  name: "llamacpp",
  aliases: ["llama.cpp", "llama-cpp"],
  display_name: "llama.cpp",
  base_url: "http://127.0.0.1:8080/v1",
  base_url_env: "LLAMACPP_BASE_URL",
  env_vars: ["LLAMACPP_API_KEY"],
  local: true,
  rules: selfHosted
}

export default profile
