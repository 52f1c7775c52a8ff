import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "google-gemini-cli",
  aliases: ["gemini-cli", "gemini-oauth"],
  display_name: "Gemini CLI login",
  api_mode: "gemini_native",
  base_url: "https://cloudcode-pa.googleapis.com",
  auth: "login",
  default_model: "gemini-3.1-pro-preview",
  fallback_models: ["gemini-3.1-pro-preview", "gemini-3-pro-preview", "gemini-3-flash-preview"],
  aux_model: "gemini-3-flash-preview",
  quirks: { envelope: "code_assist", auth_header: "bearer" }
}

export default profile
