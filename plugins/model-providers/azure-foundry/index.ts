import type { Profile } from "../../../src/providers/profile.ts"
import { openModels } from "../shared.ts"

const profile: Profile = {
  name: "azure-foundry",
  aliases: ["azure", "azure-ai-foundry", "azure-ai"],
  display_name: "Azure Foundry",
  base_url_env: "AZURE_FOUNDRY_BASE_URL",
  // Customers name these, but Microsoft runs them. Elsewhere under azure.com anyone can run a server.
  hosts: ["*.openai.azure.com", "*.services.ai.azure.com", "*.cognitiveservices.azure.com"],
  env_vars: ["AZURE_FOUNDRY_API_KEY"],
  auth: "entra",
  quirks: { auth_header: "bearer" },
  rules: [
    ...openModels,
    { model: "^(codex|gpt-[5-9]|o[134])", api_mode: "codex_responses" },
    { model: "^(gpt-(?!oss)|o[134])", quirks: { max_tokens_field: "max_completion_tokens" } },
    { on: "anthropic_messages", quirks: { query: { "api-version": "2025-04-15" } } }
  ]
}

export default profile
