import * as Redacted from "effect/Redacted"
import { fingerprint } from "../core/fingerprint.ts"
import type { Headers } from "../core/http.ts"
import type { CloudCredential, CommandCredential, KeyCredential, LoginCredential, NoCredential } from "./credential.ts"
import { supportedRoute } from "./restrictions.ts"

/** Anthropic refuses an OAuth token without this, so its own SDK sends it with each. */
export const anthropicOAuthHeaders: Headers = { "anthropic-beta": "oauth-2025-04-20" }

export const keyCredential = (
  secret: string,
  source: string,
  options?: { readonly bearer?: boolean | undefined }
): KeyCredential => ({
  type: "key",
  id: fingerprint(secret),
  source,
  secret: Redacted.make(secret),
  // `claude setup-token` prints such a token, and people paste it wherever a key goes.
  ...(secret.startsWith("sk-ant-oat") ? { bearer: true, headers: anthropicOAuthHeaders } : { bearer: options?.bearer })
})

export const commandCredential = (command: string, source: string): CommandCredential => ({
  type: "command",
  id: fingerprint(`command:${command}`),
  source,
  command: Redacted.make(command)
})

const cloudSources = {
  aws: "AWS credential chain",
  entra: "Microsoft Entra ID",
  google: "Google application default credentials"
}

/** `audience` is the AWS region, or the token's scope. */
export const cloudCredential = (type: CloudCredential["type"], audience?: string | undefined): CloudCredential => ({
  type,
  id: fingerprint(`${type}:${audience ?? ""}`),
  source: cloudSources[type],
  audience
})

export const noCredential = (hint?: string | undefined): NoCredential => ({
  type: "none",
  id: "none",
  source: "no key",
  hint
})

/** A key that is never sent with a call, but exchanged for a short-lived token. */
export const exchangedCredential = (provider: string, key: KeyCredential): LoginCredential => ({
  type: "login",
  id: key.id,
  source: key.source,
  provider,
  exchange: key.secret,
  hint: supportedRoute(provider)
})
