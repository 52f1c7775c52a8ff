import type { Profile } from "../../../src/providers/profile.ts"
import { chatEfforts } from "../shared.ts"

const profile: Profile = {
  name: "upstage",
  aliases: ["solar"],
  display_name: "Upstage Solar",
  base_url: "https://api.upstage.ai/v1",
  base_url_env: "UPSTAGE_BASE_URL",
  env_vars: ["UPSTAGE_API_KEY"],
  default_model: "solar-pro3",
  fallback_models: ["solar-pro3"],
  rules: [
    {
      model: "^(?!solar-mini|syn-pro)",
      quirks: { efforts: { none: {}, minimal: {}, ...chatEfforts("low", "medium", "high") }, default_effort: "medium" }
    }
  ]
}

export default profile
