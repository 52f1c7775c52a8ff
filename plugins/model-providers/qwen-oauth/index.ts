import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "qwen-oauth",
  aliases: ["qwen", "qwen-portal", "qwen-cli"],
  display_name: "Qwen CLI login",
  base_url: "https://portal.qwen.ai/v1",
  base_url_env: "HERMES_QWEN_BASE_URL",
  auth: "login",
  default_model: "qwen3-coder-plus",
  headers: { "x-dashscope-authtype": "qwen-oauth", "x-dashscope-cachecontrol": "enable" },
  quirks: {
    strip_model_prefix: "qwen/",
    array_content: true,
    cache_markers: true,
    default_max_tokens: 65536,
    extra_body: { vl_high_resolution_images: true }
  }
}

export default profile
