import type { Profile } from "../../../src/providers/profile.ts"
import alibaba from "../alibaba/index.ts"

const profile: Profile = {
  name: "alibaba-coding-plan",
  aliases: ["alibaba_coding", "alibaba-coding", "alibaba_coding_plan", "dashscope-coding"],
  display_name: "Alibaba Cloud (Coding Plan)",
  base_url: "https://coding-intl.dashscope.aliyuncs.com/v1",
  base_url_env: "ALIBABA_CODING_PLAN_BASE_URL",
  hosts: ["coding.dashscope.aliyuncs.com"],
  env_vars: ["ALIBABA_CODING_PLAN_API_KEY", "DASHSCOPE_API_KEY"],
  // On its own this key means `alibaba`.
  general_env_vars: ["DASHSCOPE_API_KEY"],
  default_model: "qwen3.7-plus",
  fallback_models: ["qwen3.7-plus", "qwen3.6-plus", "qwen3-coder-plus"],
  quirks: { strip_model_prefix: "qwen/" },
  rules: alibaba.rules
}

export default profile
