import type { Profile } from "../../../src/providers/profile.ts"
import minimax from "../minimax/index.ts"

const profile: Profile = {
  name: "minimax-oauth",
  aliases: ["minimax_oauth", "minimax-oauth-io", "minimax-portal", "minimax-global"],
  display_name: "MiniMax login",
  api_mode: "anthropic_messages",
  base_url: "https://api.minimax.io/anthropic",
  hosts: ["api.minimaxi.com"],
  auth: "login",
  default_model: "MiniMax-M3",
  fallback_models: ["MiniMax-M3", "MiniMax-M2.7", "MiniMax-M2.7-highspeed"],
  aux_model: "MiniMax-M2.7",
  quirks: minimax.quirks,
  rules: minimax.rules
}

export default profile
