import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { inMemory, type Source } from "../issuer.ts"
import { askSdk, loadSdk } from "./sdk.ts"

const variables = ["AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET", "AZURE_AUTHORITY_HOST"]

export const entraSource = (scope: string = "https://ai.azure.com/.default"): Source =>
  inMemory(
    Effect.fnUntraced(function* (env) {
      const identity = yield* loadSdk("@azure/identity", () => import("@azure/identity"))
      const [tenantId, clientId, secret, authorityHost] = variables.map((name) => env[name] || undefined)
      // The default chain reads only the process's own variables, and not those of the home's `.env`.
      const credential = () =>
        tenantId && clientId && secret
          ? new identity.ClientSecretCredential(tenantId, clientId, secret, { authorityHost })
          : new identity.DefaultAzureCredential({ tenantId, managedIdentityClientId: clientId, authorityHost })
      const { token, expiresOnTimestamp } = yield* askSdk(
        "an Entra ID token",
        async (abortSignal) => credential().getToken(scope, { abortSignal }),
        [secret]
      )
      return { grant: { token: Redacted.make(token), bearer: true }, expiresAt: expiresOnTimestamp }
    }),
    variables
  )
