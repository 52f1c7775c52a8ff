import type { Profile } from "../../../src/providers/profile.ts"
import { chatEfforts } from "../shared.ts"

const profile: Profile = {
  name: "tencent-tokenhub",
  aliases: ["tencent", "tokenhub", "tencent-cloud", "tencentmaas"],
  display_name: "Tencent TokenHub",
  base_url: "https://tokenhub.tencentmaas.com/v1",
  base_url_env: "TOKENHUB_BASE_URL",
  env_vars: ["TOKENHUB_API_KEY"],
  default_model: "hy3-preview",
  fallback_models: ["hy3-preview"],
  aux_model: "hy3-preview",
  quirks: { efforts: { none: {}, ...chatEfforts("low", "medium", "high") }, default_effort: "high" }
}

export default profile
