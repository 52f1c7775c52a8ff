import type { Profile } from "../../../src/providers/profile.ts"
import { thinkingEfforts, thinkingOff, thinkingOn } from "../shared.ts"

const profile: Profile = {
  name: "zai",
  aliases: ["glm", "z-ai", "z.ai", "zhipu"],
  display_name: "Z.AI / GLM",
  base_url: "https://api.z.ai/api/paas/v4",
  base_url_env: "GLM_BASE_URL",
  hosts: ["open.bigmodel.cn"],
  env_vars: ["GLM_API_KEY", "ZAI_API_KEY", "Z_AI_API_KEY"],
  default_model: "glm-5.2",
  fallback_models: ["glm-5.2", "glm-5.1", "glm-5"],
  aux_model: "glm-4.5-flash",
  vision_model: "glm-5v-turbo",
  key_url: "https://z.ai/manage-apikey/apikey-list",
  quirks: { strip_model_prefix: "z-ai/" },
  rules: [
    {
      on: "chat_completions",
      quirks: { structured_output: "json_object", forced_tool_choice: false, reasoning_replay: "own" }
    },
    {
      model: "^glm-(4\\.[5-9]|[5-9])",
      on: "chat_completions",
      quirks: { efforts: { none: thinkingOff, medium: thinkingOn } }
    },
    { model: "^glm-5\\.2", on: "chat_completions", quirks: { efforts: thinkingEfforts("high", "max") } },
    {
      model: "^glm-5\\.[3-9]",
      on: "chat_completions",
      quirks: { efforts: thinkingEfforts("low", "medium", "high", "max") }
    }
  ]
}

export default profile
