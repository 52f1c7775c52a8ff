import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as Layer from "effect/Layer"
import * as Pull from "effect/Pull"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { WireRequest } from "../core/http.ts"
import { bytesOf } from "./body.ts"
import { connectionFailure } from "./connection-failure.ts"
import { Transport } from "./Transport.ts"

/** Sends through the application's own `HttpClient`. */
export const layerHttpClientTransport: Layer.Layer<Transport, never, HttpClient.HttpClient> = Layer.effect(
  Transport,
  Effect.map(HttpClient.HttpClient, (client) => {
    const scoped = HttpClient.withScope(client)

    const open = Effect.fnUntraced(function* (wire: WireRequest, scope: Scope.Closeable) {
      const response = yield* Effect.catchReason(
        scoped.execute(requestOf(wire)),
        "HttpClientError",
        // A client made with `filterStatusOk` fails with the very reply that must be classified.
        "StatusCodeError",
        (reason) => Effect.succeed(reason.response)
      )
      const pull = yield* Stream.toPull(response.stream)
      const runFork = Effect.runForkWith(yield* Effect.context())
      return {
        status: response.status,
        headers: response.headers,
        read: pull.pipe(
          Effect.map((chunks) => Buffer.concat(chunks)),
          Pull.catchDone(() => Effect.undefined),
          Effect.catch((error) =>
            error.reason._tag === "EmptyBodyError" ? Effect.undefined : Effect.fail(connectionFailure(error))
          )
        ),
        close: () => void runFork(Scope.close(scope, Exit.void))
      }
    })

    return Transport.of({
      send: (wire) =>
        Effect.flatMap(Scope.make(), (scope) =>
          open(wire, scope).pipe(
            Scope.provide(scope),
            Effect.onError(() => Scope.close(scope, Exit.void)),
            Effect.mapError(connectionFailure),
            // Left alone, `fetch` would carry `x-api-key` across a redirect, and the client's span would record it.
            Effect.updateContext(withoutRedirects),
            Effect.provideService(HttpClient.TracerDisabledWhen, () => true)
          )
        )
    })
  })
)

const withoutRedirects = (context: Context.Context<never>) =>
  Context.add(context, FetchHttpClient.RequestInit, {
    ...Context.getOrUndefined(context, FetchHttpClient.RequestInit),
    redirect: "manual"
  })

const requestOf = ({ method, url, headers, body }: WireRequest) => {
  const request = HttpClientRequest.make(method)(url, { headers })
  return body === undefined
    ? request
    : HttpClientRequest.bodyUint8Array(request, bytesOf(body), headers["content-type"])
}
