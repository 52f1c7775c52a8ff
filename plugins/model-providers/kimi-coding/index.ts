import type { Profile } from "../../../src/providers/profile.ts"
import { chatEfforts, thinkingOff } from "../shared.ts"

const profile: Profile = {
  name: "kimi-coding",
  aliases: ["kimi", "moonshot", "kimi-for-coding"],
  display_name: "Kimi / Moonshot",
  base_url: "https://api.moonshot.ai/v1",
  base_url_env: "KIMI_BASE_URL",
  hosts: ["api.moonshot.cn"],
  env_vars: ["KIMI_API_KEY", "KIMI_CODING_API_KEY"],
  key_prefixes: { "sk-kimi-": { base_url: "https://api.kimi.com/coding", api_mode: "anthropic_messages" } },
  default_model: "kimi-k3",
  fallback_models: ["kimi-k3", "kimi-k2.7-code", "kimi-k2.6", "kimi-k2.5"],
  aux_model: "kimi-k2-turbo-preview",
  key_url: "https://platform.moonshot.ai/console/api-keys",
  quirks: { strip_model_prefix: "moonshotai/", temperature: "omit", default_max_tokens: 32000 },
  rules: [
    {
      on: "chat_completions",
      quirks: {
        reasoning_replay: "padded",
        forced_tool_choice: false,
        // A level and a `thinking` switch are never accepted together.
        efforts: {
          none: thinkingOff,
          ...chatEfforts("low", "high", "max"),
          medium: { reasoning_effort: "high" },
          xhigh: { reasoning_effort: "max" }
        }
      }
    }
  ]
}

export default profile
