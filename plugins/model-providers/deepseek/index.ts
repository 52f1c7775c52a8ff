import type { Profile } from "../../../src/providers/profile.ts"
import { thinkingEfforts } from "../shared.ts"

const profile: Profile = {
  name: "deepseek",
  aliases: ["deepseek-chat", "deep-seek"],
  display_name: "DeepSeek",
  base_url: "https://api.deepseek.com/v1",
  base_url_env: "DEEPSEEK_BASE_URL",
  env_vars: ["DEEPSEEK_API_KEY"],
  default_model: "deepseek-v4-pro",
  fallback_models: ["deepseek-v4-pro", "deepseek-v4-flash"],
  aux_model: "deepseek-v4-flash",
  key_url: "https://platform.deepseek.com/api_keys",
  quirks: { strip_model_prefix: "deepseek/" },
  rules: [
    { on: "chat_completions", quirks: { reasoning_replay: "padded", structured_output: "json_object" } },
    {
      model: "^deepseek-(?!chat|reasoner|v3)",
      on: "chat_completions",
      quirks: { efforts: thinkingEfforts("low", "medium", "high", "max"), effort_with_forced_tool: "none" }
    }
  ]
}

export default profile
