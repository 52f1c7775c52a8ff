import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type { Failure } from "../../core/failure.ts"
import { inMemory, type Source } from "../issuer.ts"
import { askSdk, loadSdk } from "./sdk.ts"

const variables = ["VERTEX_CREDENTIALS_PATH", "GOOGLE_APPLICATION_CREDENTIALS"]

export const googleSource = (scope: string = "https://www.googleapis.com/auth/cloud-platform"): Source =>
  inMemory(
    Effect.fnUntraced(function* (env) {
      const { GoogleAuth } = yield* loadSdk("google-auth-library", () => import("google-auth-library"))
      const keyFilename = variables.map((name) => env[name]).find(Boolean)
      // The library's error would quote a key that was put where its path belongs.
      if (keyFilename?.includes("{")) {
        const message = `${variables.join(" and ")} take the path of a key file, not its contents.`
        return yield* Effect.fail<Failure>({ kind: "auth", message })
      }
      const ask = async () => {
        const client = await new GoogleAuth({ scopes: [scope], keyFilename }).getClient()
        const { token } = await client.getAccessToken()
        if (!token) throw new Error("no token was issued")
        // A user's own credentials are billed to this project, and refused by some services without it.
        const headers = client.quotaProjectId ? { "x-goog-user-project": client.quotaProjectId } : undefined
        return {
          grant: { token: Redacted.make(token), bearer: true, headers },
          expiresAt: client.credentials.expiry_date ?? undefined
        }
      }
      return yield* askSdk("a Google access token", ask)
    }),
    variables
  )
