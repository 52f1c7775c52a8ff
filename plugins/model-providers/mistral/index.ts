import type { Profile } from "../../../src/providers/profile.ts"
import { chatEfforts, mistralHistory } from "../shared.ts"

const profile: Profile = {
  name: "mistral",
  aliases: ["mistral-ai", "mistralai"],
  display_name: "Mistral",
  base_url: "https://api.mistral.ai/v1",
  base_url_env: "MISTRAL_BASE_URL",
  hosts: ["api.eu.mistral.ai", "api.us.mistral.ai", "codestral.mistral.ai"],
  env_vars: ["MISTRAL_API_KEY"],
  default_model: "mistral-large-latest",
  fallback_models: ["mistral-large-latest", "mistral-medium-latest", "mistral-small-latest"],
  aux_model: "mistral-small-latest",
  key_url: "https://console.mistral.ai/api-keys",
  // Any field it does not know is a 422, and a stream ends with its usage unasked.
  quirks: { ...mistralHistory, omit_fields: ["stream_options", "store", "user"] },
  rules: [
    {
      model: "^mistral-(small-(latest|2[6-9])|medium-(latest|3[.-]5))",
      quirks: { efforts: chatEfforts("none", "high") }
    }
  ]
}

export default profile
