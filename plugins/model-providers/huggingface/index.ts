import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "huggingface",
  aliases: ["hf", "hugging-face", "huggingface-hub"],
  display_name: "Hugging Face",
  base_url: "https://router.huggingface.co/v1",
  base_url_env: "HF_BASE_URL",
  env_vars: ["HF_TOKEN"],
  general_env_vars: ["HF_TOKEN"],
  default_model: "moonshotai/Kimi-K2.5",
  fallback_models: ["moonshotai/Kimi-K2.5", "Qwen/Qwen3.5-397B-A17B", "deepseek-ai/DeepSeek-V3.2"],
  key_url: "https://huggingface.co/settings/tokens",
  rules: openModels
}

export default profile
