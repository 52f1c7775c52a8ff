import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type { Failure } from "../../core/failure.ts"
import type { Headers, WireRequest } from "../../core/http.ts"
import type { JsonObject } from "../../core/json.ts"
import type { Transport } from "../../transport/Transport.ts"
import type { Env } from "../credential.ts"
import { expiryOf, textAt } from "../fields.ts"
import type { Source } from "../issuer.ts"
import type { Tokens } from "../store.ts"
import { type Fields, isOutage, type Reply, send, summary, unusable } from "./http.ts"

const DEFAULT_LIFE_MILLIS = 3_600_000

/** All that differs between one vendor's refresh and another's. */
export interface Vendor {
  readonly refreshRequest: (
    refreshToken: string,
    context: { readonly env: Env; readonly baseUrl: string | undefined }
  ) => Effect.Effect<WireRequest, Failure, Transport>
  /** Statuses besides 401 with which it rejects a login. */
  readonly rejectsWith?: ReadonlyArray<number>
  /** What a token reply holds under other names than OAuth's. */
  readonly read?: (
    json: JsonObject,
    now: number
  ) => {
    readonly access?: string | undefined
    readonly expiresAt?: number | undefined
    readonly baseUrl?: string | undefined
  }
  /** Sent with each call, beside the token. */
  readonly headers?: (accessToken: string) => Headers
  /** For a vendor whose calls need more of the account than its token. */
  readonly extend?: (source: Source, transport: Transport["Service"]) => Source
}

/** The fields of RFC 6749's refresh request, for a public client. */
export const refreshFields = (clientId: string, refreshToken: string): Fields => ({
  grant_type: "refresh_token",
  refresh_token: refreshToken,
  client_id: clientId
})

/** The tokens in a reply, on top of the previous ones: a reply need not repeat what has not changed. */
export const tokensIn: (vendor: Vendor, reply: Reply, previous?: Partial<Tokens>) => Effect.Effect<Tokens, Failure> =
  Effect.fnUntraced(function* (vendor, reply, previous) {
    const now = yield* Clock.currentTimeMillis
    const json = reply.json ?? {}
    const own = vendor.read?.(json, now)
    const access = own?.access ?? textAt(json, "access_token")
    if (access === undefined || reply.status >= 300) return yield* Effect.fail(unusable(reply))
    const refresh = textAt(json, "refresh_token")
    return {
      access: Redacted.make(access),
      refresh: refresh === undefined ? previous?.refresh : Redacted.make(refresh),
      expiresAt: Math.round(own?.expiresAt ?? expiryOf(json, access, now) ?? now + DEFAULT_LIFE_MILLIS),
      baseUrl: own?.baseUrl ?? previous?.baseUrl
    }
  })

const rejections = new Set([
  "invalid_grant",
  "invalid_token",
  "invalid_client",
  "unauthorized_client",
  "invalid_refresh_token",
  "refresh_token_expired",
  "refresh_token_invalidated",
  "refresh_token_reused",
  "token_invalidated",
  "token_revoked"
])

const isRejection = (vendor: Vendor, reply: Reply) =>
  !isOutage(reply) &&
  (rejections.has(reply.code ?? "") || reply.status === 401 || vendor.rejectsWith?.includes(reply.status) === true)

/** Spends a refresh token. The failure is `auth` only if the vendor definitely rejected it. */
export const redeem: (
  vendor: Vendor,
  previous: Partial<Tokens>,
  env: Env
) => Effect.Effect<Tokens, Failure, Transport> = Effect.fnUntraced(function* (vendor, previous, env) {
  if (previous.refresh === undefined) {
    return yield* Effect.fail<Failure>({ kind: "auth", message: "It has no refresh token." })
  }
  const reply = yield* send(
    yield* vendor.refreshRequest(Redacted.value(previous.refresh), { env, baseUrl: previous.baseUrl })
  )
  if (isRejection(vendor, reply)) return yield* Effect.fail<Failure>({ kind: "auth", message: `${summary(reply)}.` })
  return yield* tokensIn(vendor, reply, previous)
})
