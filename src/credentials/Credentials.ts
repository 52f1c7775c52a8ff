import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Failure } from "../core/failure.ts"
import { Transport } from "../transport/Transport.ts"
import type { Credential, Env, ExpiringCredential, Grant } from "./credential.ts"

/** Turns the description of a credential into what a request carries. */
export class Credentials extends Context.Service<
  Credentials,
  {
    readonly grant: (credential: Credential, env: Env) => Effect.Effect<Grant, Failure>
    /** After a 401. Gives `undefined` for a sort of credential that cannot be renewed. */
    readonly renew: (credential: Credential, rejected: Grant, env: Env) => Effect.Effect<Grant | undefined, Failure>
  }
>()("locum/Credentials") {}

const nothing = Effect.succeed<Grant>({})

/** Closing the layer waits for a refresh that is under way, so that its token is saved. */
export const layerCredentials = (options: {
  readonly home: string | undefined
  readonly onRefresh: (credential: Credential) => Effect.Effect<void>
}): Layer.Layer<Credentials, never, Transport> =>
  Layer.effect(
    Credentials,
    Effect.gen(function* () {
      const host = { ...options, transport: yield* Transport, scope: yield* Effect.scope }
      const load = async () => (await import("./issuers.ts")).makeIssuers(host)
      let loading: ReturnType<typeof load> | undefined
      const issuers = Effect.promise(() => (loading ??= load()))
      const issuerOf = (credential: ExpiringCredential) => Effect.flatMap(issuers, (find) => find(credential))

      return Credentials.of({
        grant: (credential, env) => {
          if (credential.type === "key") {
            return Effect.succeed({ token: credential.secret, bearer: credential.bearer, headers: credential.headers })
          }
          if (credential.type === "none") return nothing
          return Effect.flatMap(issuerOf(credential), (issuer) => issuer.grant(env))
        },
        renew: (credential, rejected, env) =>
          credential.type === "key" || credential.type === "none"
            ? Effect.undefined
            : Effect.flatMap(issuerOf(credential), (issuer) => issuer.renew(rejected, env))
      })
    })
  )
