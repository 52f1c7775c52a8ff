import type { Profile } from "../../../src/providers/profile.ts"
import { attribution, chatEfforts, openModels, paddedModels, thinkingOff } from "../shared.ts"

const profile: Profile = {
  name: "opencode-go",
  aliases: ["opencode_go", "go", "opencode-go-sub"],
  display_name: "OpenCode Go",
  base_url: "https://opencode.ai/zen/go/v1",
  base_url_env: "OPENCODE_GO_BASE_URL",
  env_vars: ["OPENCODE_GO_API_KEY"],
  default_model: "kimi-k3",
  fallback_models: ["kimi-k3", "kimi-k2.6", "glm-5.2"],
  aux_model: "glm-5",
  headers: attribution,
  quirks: { session_header: "x-opencode-session" },
  rules: [
    ...openModels,
    paddedModels,
    { model: "^(minimax-|qwen)", api_mode: "anthropic_messages" },
    { model: "^(gpt-|grok-|muse-spark)", api_mode: "codex_responses" },
    { model: "^glm-5\\.2", quirks: { efforts: { none: {}, ...chatEfforts("high", "max") } } },
    { model: "^kimi-k2", quirks: { efforts: { none: thinkingOff, ...chatEfforts("low", "medium", "high") } } },
    {
      model: "^deepseek-v4",
      quirks: {
        efforts: { none: thinkingOff, ...chatEfforts("low", "medium", "high", "max") },
        effort_with_forced_tool: "none"
      }
    },
    { model: "^mimo-v2\\.5-pro", quirks: { default_max_tokens: 131072 } }
  ]
}

export default profile
