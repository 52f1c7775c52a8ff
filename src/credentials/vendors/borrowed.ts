import * as Effect from "effect/Effect"
import { anthropicOAuthHeaders } from "../describe.ts"
import { refused } from "../logins/flow.ts"
import { postForm, postJson } from "../logins/http.ts"
import { refreshFields, type Vendor } from "../logins/vendor.ts"
import { withProject } from "./code-assist.ts"

export const claudeCode: Vendor = {
  refreshRequest: (token) =>
    Effect.succeed(
      postJson(
        "https://platform.claude.com/v1/oauth/token",
        refreshFields("9d1c250a-e61b-44d9-88ed-5944d1962f5e", token)
      )
    ),
  headers: () => anthropicOAuthHeaders
}

export const qwenCli: Vendor = {
  refreshRequest: (token) =>
    Effect.succeed(
      postForm("https://chat.qwen.ai/api/v1/oauth2/token", refreshFields("f0304373b74a44d2b584a3fb70ca9e56", token))
    ),
  rejectsWith: [400]
}

export const geminiCli: Vendor = {
  refreshRequest: (token, { env }) => {
    const id = env.LOCUM_GEMINI_CLIENT_ID || env.HERMES_GEMINI_CLIENT_ID
    const secret = env.LOCUM_GEMINI_CLIENT_SECRET || env.HERMES_GEMINI_CLIENT_SECRET
    if (!id || !secret) return refused("That needs LOCUM_GEMINI_CLIENT_ID and LOCUM_GEMINI_CLIENT_SECRET.")
    const fields = { ...refreshFields(id, token), client_secret: secret }
    return Effect.succeed(postForm("https://oauth2.googleapis.com/token", fields))
  },
  extend: withProject
}
