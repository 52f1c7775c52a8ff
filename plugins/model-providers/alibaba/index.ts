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
  quirks: { strip_model_prefix: "qwen/" },
  rules: [
    ...openModels,
    // The open models think only in a stream.
    { model: "^(qwq|qvq|qwen3-\\d)", quirks: { stream_only: true } },
    {
      model: "^qwen3\\.\\d(?!.*preview)",
      on: "chat_completions",
      quirks: {
        efforts: { none: { enable_thinking: false }, medium: { enable_thinking: true } },
        effort_with_forced_tool: "none"
      }
    }
  ]
}

export default profile
