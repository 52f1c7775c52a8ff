import type * as Effect from "effect/Effect"
import type * as Redacted from "effect/Redacted"
import type { Failure } from "../core/failure.ts"
import type { Headers, WireRequest } from "../core/http.ts"

/** One member of a route's pool. Describing it sends no request and runs no command. */
export type Credential = KeyCredential | CommandCredential | LoginCredential | CloudCredential | NoCredential

export type ExpiringCredential = CommandCredential | LoginCredential | CloudCredential

interface Identity {
  /** What health knows it by: a key's 16-digit fingerprint, or a digest of the account or source. Never a secret. */
  readonly id: string
  /** Where it came from, for people: `OPENAI_API_KEY (.env)`, `config.yaml:7`, `login work`. */
  readonly source: string
}

export interface KeyCredential extends Identity {
  readonly type: "key"
  readonly secret: Redacted.Redacted<string>
  /** Sent as a Bearer token, whatever the protocol's usual header is. */
  readonly bearer?: boolean | undefined
  readonly headers?: Headers | undefined
}

export interface CommandCredential extends Identity {
  readonly type: "command"
  readonly command: Redacted.Redacted<string>
}

/** A token that is refreshed: Locum's own login, a borrowed one, or one exchanged for a key. */
export interface LoginCredential extends Identity {
  readonly type: "login"
  readonly provider: string
  readonly expiresAt?: number | undefined
  /** For Copilot: a GitHub token from the environment or the config, to exchange. */
  readonly exchange?: Redacted.Redacted<string> | undefined
  /** Another program's login, which detection never acts on. */
  readonly borrowed?: boolean | undefined
  /** Added to the message when the vendor refuses the login, to name the route that it supports. */
  readonly hint?: string | undefined
}

/** A cloud's own credential chain. */
export interface CloudCredential extends Identity {
  readonly type: "aws" | "entra" | "google"
  /** The AWS region, or the token's scope. */
  readonly audience?: string | undefined
}

export interface NoCredential extends Identity {
  readonly type: "none"
  /** Added to the message of a 401, to say how to give this endpoint a key. */
  readonly hint?: string | undefined
}

/** What a credential contributes to one request. */
export interface Grant {
  readonly token?: Redacted.Redacted<string> | undefined
  readonly bearer?: boolean | undefined
  readonly headers?: Headers | undefined
  /** Where the login says to send requests, on one of the vendor's hosts, in place of the provider's stock URL. */
  readonly moved?: { readonly from: string; readonly to: string } | undefined
  /** The last change to a request before it is sent: a signature, or a field that belongs to the account. */
  readonly sign?: ((request: WireRequest) => Effect.Effect<WireRequest, Failure>) | undefined
  /** Secrets besides `token` that a provider could echo. */
  readonly secrets?: ReadonlyArray<Redacted.Redacted<string>> | undefined
}

/** A base URL of the user's own beats the login's. */
export const baseUrlUnder = ({ moved }: Grant, baseUrl: string): string =>
  moved?.from === baseUrl ? moved.to : baseUrl

/** The shell's variables, under those of the home's `.env`. */
export type Env = Readonly<Record<string, string | undefined>>
