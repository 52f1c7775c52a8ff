import type { Profile } from "../../../src/providers/profile.ts"
import minimax from "../minimax/index.ts"

const profile: Profile = {
  name: "minimax-cn",
  aliases: ["minimax-china", "minimax_cn"],
  display_name: "MiniMax (China)",
  api_mode: "anthropic_messages",
  base_url: "https://api.minimaxi.com/anthropic",
  base_url_env: "MINIMAX_CN_BASE_URL",
  env_vars: ["MINIMAX_CN_API_KEY"],
  default_model: "MiniMax-M3",
  fallback_models: ["MiniMax-M3", "MiniMax-M2.7", "MiniMax-M2.5"],
  aux_model: "MiniMax-M3",
  quirks: minimax.quirks,
  rules: minimax.rules
}

export default profile
