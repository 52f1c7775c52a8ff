import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ClientRequest, IncomingMessage } from "node:http"
import type { Failure } from "../core/failure.ts"
import type { Headers, WireRequest } from "../core/http.ts"
import { bytesOf } from "./body.ts"
import { connectionFailure } from "./connection-failure.ts"
import { type Destination, Destinations } from "./destinations.ts"
import { Transport, type WireResponse } from "./Transport.ts"

const CONNECT_MILLIS = 10_000
/** How long a finished reply may take to close, before its connection is given up rather than reused. */
const DRAIN_MILLIS = 1_000

/** Keep-alive connections on `node:http`, which costs a third of what `fetch` does and has no hidden time limits. */
export const layerNodeTransport: Layer.Layer<Transport> = Layer.effect(
  Transport,
  Effect.gen(function* () {
    const destinations = new Destinations()
    yield* Effect.addFinalizer(() => Effect.promise(() => destinations.close()))
    return Transport.of({
      send: (request, options) => {
        const known = destinations.known(request.url, options?.tls)
        return known
          ? send(known, request)
          : Effect.flatMap(
              Effect.tryPromise({ try: () => destinations.open(request.url, options?.tls), catch: connectionFailure }),
              (destination) => send(destination, request)
            )
      }
    })
  })
)

const send = (destination: Destination, { method, headers, body }: WireRequest) =>
  Effect.callback<WireResponse, Failure>((resume) => {
    const fail = (error: unknown) => resume(Effect.fail(connectionFailure(error)))
    try {
      const bytes = bytesOf(body ?? "")
      const request = destination(method, headers, bytes.length)
      request.on("error", fail).on("response", (message) => resume(Effect.succeed(responseOf(message))))
      if (!request.reusedSocket) limitConnecting(request)
      request.end(bytes)
      return Effect.sync(() => void request.destroy())
    } catch (error) {
      return fail(error)
    }
  })

const limitConnecting = (request: ClientRequest) => {
  const timer = setTimeout(() => {
    request.destroy(Object.assign(new Error(`no connection in ${CONNECT_MILLIS / 1000} s`), { code: "ETIMEDOUT" }))
  }, CONNECT_MILLIS)
  const stop = () => clearTimeout(timer)
  request.once("close", stop).once("response", stop)
  request.once("socket", (socket) => {
    if (socket.connecting) socket.once("encrypted" in socket ? "secureConnect" : "connect", stop)
    else stop()
  })
}

const responseOf = (message: IncomingMessage): WireResponse => {
  let waiting: ((next: WireResponse["read"]) => void) | undefined
  let hasEnded = false

  const take = (): WireResponse["read"] | undefined => {
    const bytes: Buffer | null = message.read()
    if (bytes !== null) return Effect.succeed(bytes)
    if (hasEnded) return Effect.undefined
    return message.destroyed && !message.readableEnded ? Effect.fail(connectionFailure(message.errored)) : undefined
  }
  const wake = () => {
    const resume = waiting
    const next = resume && take()
    if (resume === undefined || next === undefined) return
    waiting = undefined
    resume(next)
  }
  const wait = Effect.callback<Uint8Array | undefined, Failure>((resume) => {
    waiting = resume
    wake()
  })
  const end = () => {
    hasEnded = true
    wake()
  }
  message.on("readable", wake).on("error", wake).on("close", wake)
  // Node frees the socket a tick after the end. Any sooner, and the caller's next request would open another.
  message.on("end", () => process.nextTick(end))

  return {
    status: message.statusCode ?? 0,
    // Only `set-cookie` is ever a list, and nothing reads it.
    headers: message.headers as Headers,
    read: Effect.suspend(() => take() ?? wait),
    close: (options) => {
      waiting = undefined
      if (message.complete) message.read()
      else if (options?.complete) drain(message.off("readable", wake))
      else message.destroy()
    }
  }
}

const drain = (message: IncomingMessage) => {
  const timer = setTimeout(() => message.destroy(), DRAIN_MILLIS).unref()
  message.once("close", () => clearTimeout(timer)).resume()
}
