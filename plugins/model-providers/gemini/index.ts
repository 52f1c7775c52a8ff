import type { Profile } from "../../../src/providers/profile.ts"
import { geminiOnChat } from "../shared.ts"

const profile: Profile = {
  name: "gemini",
  aliases: ["google", "google-gemini", "google-ai-studio"],
  display_name: "Google AI Studio",
  // This endpoint speaks Google's native protocol; its `/openai` path and other hosts get Chat Completions.
  base_url: "https://generativelanguage.googleapis.com/v1beta",
  base_url_env: "GEMINI_BASE_URL",
  env_vars: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
  default_model: "gemini-3.6-flash",
  fallback_models: ["gemini-3.1-pro-preview", "gemini-3.6-flash", "gemini-3.1-flash-lite-preview"],
  aux_model: "gemini-3.6-flash",
  key_url: "https://aistudio.google.com/apikey",
  quirks: { strip_model_prefix: "google/" },
  rules: geminiOnChat
}

export default profile
