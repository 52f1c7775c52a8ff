import type { Profile } from "../../../src/providers/profile.ts"
import { chatEfforts, openModels } from "../shared.ts"

const profile: Profile = {
  name: "ollama-cloud",
  aliases: ["ollama_cloud"],
  display_name: "Ollama Cloud",
  base_url: "https://ollama.com/v1",
  base_url_env: "OLLAMA_BASE_URL",
  env_vars: ["OLLAMA_API_KEY"],
  default_model: "gpt-oss:120b",
  aux_model: "nemotron-3-nano:30b",
  key_url: "https://ollama.com/settings/keys",
  rules: [
    {
      model: "^(?!gpt-oss)",
      on: "chat_completions",
      quirks: {
        efforts: { ...chatEfforts("none", "low", "medium", "high", "max"), xhigh: { reasoning_effort: "max" } }
      }
    },
    ...openModels
  ]
}

export default profile
