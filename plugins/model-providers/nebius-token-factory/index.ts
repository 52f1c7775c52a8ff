import type { Profile } from "../../../src/providers/profile.ts"
import { chatEfforts, openModels } from "../shared.ts"

const profile: Profile = {
  name: "nebius-token-factory",
  aliases: ["nebius", "nebius-tokenfactory", "nebius-tf", "token-factory", "tokenfactory"],
  display_name: "Nebius Token Factory",
  base_url: "https://api.tokenfactory.nebius.com/v1",
  base_url_env: "NEBIUS_BASE_URL",
  env_vars: ["NEBIUS_API_KEY", "NEBIUS_TOKEN_FACTORY_API_KEY"],
  default_model: "Qwen/Qwen3.5-397B-A17B-fast",
  fallback_models: ["Qwen/Qwen3.5-397B-A17B-fast", "deepseek-ai/DeepSeek-V4-Pro", "zai-org/GLM-5.1"],
  aux_model: "nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B",
  rules: [
    ...openModels,
    {
      model: "deepseek-(r1|v4)|glm-5|kimi-k2|minimax-m|qwen3",
      quirks: { efforts: { none: {}, ...chatEfforts("low", "medium", "high") } }
    }
  ]
}

export default profile
