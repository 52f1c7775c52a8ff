import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "nvidia",
  aliases: ["nvidia-nim", "nim", "build-nvidia", "nemotron"],
  display_name: "NVIDIA NIM",
  base_url: "https://integrate.api.nvidia.com/v1",
  base_url_env: "NVIDIA_BASE_URL",
  env_vars: ["NVIDIA_API_KEY"],
  default_model: "nvidia/nemotron-3-ultra-550b-a55b",
  fallback_models: ["nvidia/nemotron-3-ultra-550b-a55b", "nvidia/nemotron-3-super-120b-a12b", "z-ai/glm-5.2"],
  key_url: "https://build.nvidia.com",
  quirks: { default_max_tokens: 16384 },
  rules: openModels
}

export default profile
