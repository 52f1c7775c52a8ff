import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "fireworks",
  aliases: ["fireworks-ai", "fw"],
  display_name: "Fireworks AI",
  base_url: "https://api.fireworks.ai/inference/v1",
  env_vars: ["FIREWORKS_API_KEY"],
  default_model: "accounts/fireworks/models/kimi-k2p6",
  fallback_models: ["accounts/fireworks/models/kimi-k2p6", "accounts/fireworks/models/glm-5p2"],
  aux_model: "accounts/fireworks/models/glm-5p2",
  rules: openModels
}

export default profile
