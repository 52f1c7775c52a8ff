import type { Profile } from "../../../src/providers/profile.ts"
import { geminiOnChat } from "../shared.ts"

const profile: Profile = {
  name: "vertex",
  aliases: ["google-vertex", "vertex-ai", "gcp-vertex", "vertexai"],
  display_name: "Google Vertex AI",
  base_url:
    "https://{region}-aiplatform.googleapis.com/v1beta1/projects/{project}/locations/{region}/endpoints/openapi",
  url_variables: {
    project: { config: "vertex.project_id", env: ["VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"] },
    region: {
      config: "vertex.region",
      env: ["VERTEX_REGION", "GOOGLE_CLOUD_LOCATION"],
      default: "global",
      hosts: {
        global: "aiplatform.googleapis.com",
        us: "aiplatform.us.rep.googleapis.com",
        eu: "aiplatform.eu.rep.googleapis.com"
      }
    }
  },
  base_url_env: "VERTEX_BASE_URL",
  hosts: ["aiplatform.googleapis.com", "aiplatform.*.rep.googleapis.com"],
  auth: "google",
  default_model: "google/gemini-3.6-flash",
  fallback_models: ["google/gemini-3.1-pro-preview", "google/gemini-3.6-flash"],
  aux_model: "google/gemini-3.6-flash",
  quirks: { auth_header: "bearer" },
  rules: geminiOnChat
}

export default profile
