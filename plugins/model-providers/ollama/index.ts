import type { Profile } from "../../../src/providers/profile.ts"
import { selfHosted } from "../shared.ts"

const profile: Profile = {
  name: "ollama",
  display_name: "Ollama",
  base_url: "http://127.0.0.1:11434/v1",
  // OLLAMA_API_KEY and OLLAMA_BASE_URL belong to `ollama-cloud`.
  local: true,
  rules: selfHosted
}

export default profile
