import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import type { Credential, Env, Grant } from "../../src/credentials/credential.ts"
import { Credentials, layerCredentials } from "../../src/credentials/Credentials.ts"
import { layerNodeTransport } from "../../src/transport/node.ts"
import { Transport } from "../../src/transport/Transport.ts"

/** The real transport, with every request sent to `origin` as `/<host>/<path>`. */
const divertedTo = (origin: string): Layer.Layer<Transport> =>
  Layer.effect(
    Transport,
    Effect.map(Effect.service(Transport), (real) =>
      Transport.of({
        send: (request) => {
          const { host, pathname, search } = new URL(request.url)
          return real.send({ ...request, url: `${origin}/${host}${pathname}${search}` })
        }
      })
    )
  ).pipe(Layer.provide(layerNodeTransport))

export const credentialsIn = (home: string | undefined, origin: string, refreshed: Array<string> = []) =>
  layerCredentials({ home, onRefresh: ({ id }) => Effect.sync(() => void refreshed.push(id)) }).pipe(
    Layer.provideMerge(divertedTo(origin))
  )

export const tokenOf = (grant: Grant | undefined) => grant?.token && Redacted.value(grant.token)

export const grant = (credential: Credential, env: Env = {}) => Credentials.use((each) => each.grant(credential, env))

export const token = (credential: Credential, env: Env = {}) => Effect.map(grant(credential, env), tokenOf)

export const renew = (credential: Credential, rejected: Grant, env: Env = {}) =>
  Credentials.use((each) => each.renew(credential, rejected, env))

export const times = <A, E, R>(count: number, effect: Effect.Effect<A, E, R>) =>
  Effect.all(
    Array.from({ length: count }, () => effect),
    { concurrency: "unbounded" }
  )
