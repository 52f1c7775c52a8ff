import type { Profile } from "../../../src/providers/profile.ts"
import xai from "../xai/index.ts"

const profile: Profile = {
  name: "xai-oauth",
  aliases: ["grok-oauth", "x-ai-oauth", "xai-grok-oauth"],
  display_name: "xAI login",
  api_mode: "codex_responses",
  base_url: "https://api.x.ai/v1",
  base_url_env: "HERMES_XAI_BASE_URL",
  hosts: xai.hosts,
  auth: "login",
  default_model: "grok-4.6",
  fallback_models: ["grok-4.6", "grok-4.5", "grok-4.3"],
  quirks: xai.quirks,
  rules: xai.rules
}

export default profile
