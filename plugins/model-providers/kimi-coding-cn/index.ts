import type { Profile } from "../../../src/providers/profile.ts"
import kimiCoding from "../kimi-coding/index.ts"

const profile: Profile = {
  name: "kimi-coding-cn",
  aliases: ["kimi-cn", "moonshot-cn"],
  display_name: "Kimi / Moonshot (China)",
  base_url: "https://api.moonshot.cn/v1",
  env_vars: ["KIMI_CN_API_KEY"],
  default_model: "kimi-k3",
  fallback_models: ["kimi-k3", "kimi-k2.7-code", "kimi-k2.6"],
  aux_model: "kimi-k2-turbo-preview",
  quirks: kimiCoding.quirks,
  rules: kimiCoding.rules
}

export default profile
