import type { Profile } from "../../../src/providers/profile.ts"
import { thinkingOff } from "../shared.ts"

const profile: Profile = {
  name: "minimax",
  aliases: ["mini-max"],
  display_name: "MiniMax",
  api_mode: "anthropic_messages",
  base_url: "https://api.minimax.io/anthropic",
  base_url_env: "MINIMAX_BASE_URL",
  hosts: ["api.minimaxi.com"],
  env_vars: ["MINIMAX_API_KEY"],
  default_model: "MiniMax-M3",
  fallback_models: ["MiniMax-M3", "MiniMax-M2.7", "MiniMax-M2.5"],
  aux_model: "MiniMax-M3",
  quirks: { strip_model_prefix: "minimax/", auth_header: "bearer", structured_output: "prompt" },
  rules: [
    { on: "anthropic_messages", quirks: { cache_markers: true } },
    {
      model: "^minimax-m3",
      on: "chat_completions",
      quirks: {
        extra_body: { reasoning_split: true },
        efforts: { none: thinkingOff, medium: { thinking: { type: "adaptive" } } }
      }
    }
  ]
}

export default profile
