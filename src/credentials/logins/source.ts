import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import type { Failure } from "../../core/failure.ts"
import { ownsHost } from "../../providers/hosts.ts"
import { makeRegistry } from "../../providers/registry.ts"
import { Transport } from "../../transport/Transport.ts"
import { owners } from "../borrowed.ts"
import type { Env, Grant, LoginCredential } from "../credential.ts"
import { inMemory, type Lease, type Source } from "../issuer.ts"
import type { Tokens } from "../store.ts"
import { logins } from "../vendors/index.ts"
import { rotatingSource } from "./rotation.ts"
import { redeem } from "./vendor.ts"

interface Host {
  readonly home: string | undefined
  readonly transport: Transport["Service"]
  readonly scope: Scope.Scope
}

/** A move to the URL, if it is on one of the vendor's hosts. The built-in profile decides, so no plugin adds a host. */
const moveTo = (provider: string, text: string | undefined): Grant["moved"] => {
  const url = URL.parse(text ?? "")
  const profile = url && makeRegistry([]).find(provider)
  if (!url || !profile?.base_url || !ownsHost(profile, url)) return undefined
  return { from: profile.base_url, to: `${url.origin}${url.pathname}`.replace(/\/$/, "") }
}

const remedyFor = ({ provider, exchange, source, hint }: LoginCredential) => {
  const owner = owners.get(provider)
  const remedy = owner
    ? `Run \`${owner.command}\` to renew it.`
    : exchange
      ? `Check the token in ${source}.`
      : `Run \`locum auth add ${provider} --type oauth\` to sign in again.`
  return hint === undefined ? remedy : `${remedy} ${hint}`
}

export const loginSource = (credential: LoginCredential, { home, transport, scope }: Host): Source => {
  const { provider, exchange } = credential
  const vendor = logins.get(provider)?.vendor
  const signedOut: Failure = { kind: "auth", message: `The ${provider} login is gone. ${remedyFor(credential)}` }
  const absent = inMemory(() => Effect.fail(signedOut))
  if (vendor === undefined) return absent

  const leaseOf = ({ access, expiresAt, baseUrl }: Tokens): Lease => ({
    expiresAt,
    grant: {
      token: access,
      bearer: true,
      headers: vendor.headers?.(Redacted.value(access)),
      moved: moveTo(provider, baseUrl)
    }
  })

  const explain = (failure: Failure): Failure => {
    const advice = failure.kind === "auth" ? ` ${remedyFor(credential)}` : ""
    return { ...failure, message: `The ${provider} login could not be refreshed. ${failure.message}${advice}` }
  }

  const redeemHere = (tokens: Partial<Tokens>, env: Env) =>
    redeem(vendor, tokens, env).pipe(Effect.mapError(explain), Effect.provideService(Transport, transport))

  if (exchange !== undefined) return inMemory((env) => Effect.map(redeemHere({ refresh: exchange }, env), leaseOf))
  if (home === undefined) return absent
  const source = rotatingSource({ home, credential, scope, redeem: redeemHere, leaseOf, signedOut })
  return vendor.extend?.(source, transport) ?? source
}
