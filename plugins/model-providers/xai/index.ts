import type { Profile } from "../../../src/providers/profile.ts"
import { nestedEfforts } from "../shared.ts"

const profile: Profile = {
  name: "xai",
  aliases: ["grok", "x-ai", "x.ai"],
  display_name: "xAI",
  api_mode: "codex_responses",
  base_url: "https://api.x.ai/v1",
  base_url_env: "XAI_BASE_URL",
  hosts: ["*.api.x.ai"],
  env_vars: ["XAI_API_KEY"],
  default_model: "grok-4.6",
  fallback_models: ["grok-4.6", "grok-4.5", "grok-4.3"],
  key_url: "https://console.x.ai",
  quirks: { strip_model_prefix: "x-ai/", session_header: "x-grok-conv-id", efforts: {} },
  // Other Grok models reject any level.
  rules: [
    {
      model: "^grok-(3-mini|4\\.[3-5](?!\\d))",
      on: "codex_responses",
      quirks: { efforts: nestedEfforts("low", "medium", "high") }
    },
    {
      model: "^grok-(4\\.[6-9]|[5-9])",
      on: "codex_responses",
      quirks: { efforts: nestedEfforts("low", "medium", "high", "xhigh") }
    }
  ]
}

export default profile
