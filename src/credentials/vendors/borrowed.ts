import * as Effect from "effect/Effect"
import { refused } from "../logins/flow.ts"
import { postForm } from "../logins/http.ts"
import { refreshForm, type Vendor } from "../logins/vendor.ts"

export const claudeCode: Vendor = {
  refreshRequest: (token) =>
    Effect.succeed(
      refreshForm("https://platform.claude.com/v1/oauth/token", "9d1c250a-e61b-44d9-88ed-5944d1962f5e", token)
    ),
  // Anthropic's own SDK sends this with any OAuth token.
  headers: () => ({ "anthropic-beta": "oauth-2025-04-20" })
}

export const qwenCli: Vendor = {
  refreshRequest: (token) =>
    Effect.succeed(refreshForm("https://chat.qwen.ai/api/v1/oauth2/token", "f0304373b74a44d2b584a3fb70ca9e56", token)),
  rejectsWith: [400]
}

export const geminiCli: Vendor = {
  refreshRequest: (token, { env }) => {
    const id = env.LOCUM_GEMINI_CLIENT_ID || env.HERMES_GEMINI_CLIENT_ID
    const secret = env.LOCUM_GEMINI_CLIENT_SECRET || env.HERMES_GEMINI_CLIENT_SECRET
    if (!id || !secret) return refused("That needs LOCUM_GEMINI_CLIENT_ID and LOCUM_GEMINI_CLIENT_SECRET.")
    const fields = { grant_type: "refresh_token", refresh_token: token, client_id: id, client_secret: secret }
    return Effect.succeed(postForm("https://oauth2.googleapis.com/token", fields))
  }
}
