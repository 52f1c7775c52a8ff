import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "together",
  aliases: ["together-ai", "togetherai"],
  display_name: "Together AI",
  base_url: "https://api.together.ai/v1",
  base_url_env: "TOGETHER_BASE_URL",
  hosts: ["api.together.xyz", "api-inference.together.ai"],
  env_vars: ["TOGETHER_API_KEY"],
  default_model: "openai/gpt-oss-120b",
  fallback_models: ["openai/gpt-oss-120b", "meta-llama/Llama-3.3-70B-Instruct-Turbo"],
  key_url: "https://api.together.ai/settings/api-keys",
  rules: openModels
}

export default profile
