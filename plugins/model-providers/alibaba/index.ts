import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "alibaba",
  aliases: ["dashscope", "alibaba-cloud", "qwen-dashscope", "aliyun"],
  display_name: "Qwen Cloud (Alibaba DashScope)",
  base_url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
  base_url_env: "DASHSCOPE_BASE_URL",
  hosts: [
    "dashscope.aliyuncs.com",
    "dashscope-us.aliyuncs.com",
    "cn-hongkong.dashscope.aliyuncs.com",
    "coding.dashscope.aliyuncs.com",
    "coding-intl.dashscope.aliyuncs.com"
  ],
  env_vars: ["DASHSCOPE_API_KEY"],
  default_model: "qwen3.7-plus",
  fallback_models: ["qwen3.7-max", "qwen3.7-plus", "qwen3.6-plus"],
  rules: openModels
}

export default profile
