import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ClientRequest, IncomingMessage } from "node:http"
import type { Readable } from "node:stream"
import type { Failure } from "../core/failure.ts"
import type { Headers, WireRequest } from "../core/http.ts"
import { bytesOf } from "./body.ts"
import { connectionFailure } from "./connection-failure.ts"
import { type Destination, Destinations } from "./destinations.ts"
import { giveUp } from "./give-up.ts"
import { Transport, type WireResponse } from "./Transport.ts"

const CONNECT_MILLIS = 10_000
/** How long a finished reply may take to close, before its connection is given up rather than reused. */
const DRAIN_MILLIS = 1_000
/** A connection that was closed while idle says so within a round trip. A later cut may follow work that was billed. */
const STALE_MILLIS = 2_000

/** Keep-alive connections on `node:http`, which costs a third of what `fetch` does and has no hidden time limits. */
export const layerNodeTransport: Layer.Layer<Transport> = Layer.effect(
  Transport,
  Effect.gen(function* () {
    const destinations = new Destinations()
    yield* Effect.addFinalizer(() => Effect.promise(() => destinations.close()))
    return Transport.of({
      send: (request, options) => {
        const known = destinations.known(request.url, options?.tls)
        if (known?.hasIdle()) return send(known, request)
        // Node frees a connection a few ticks after its reply was read, and the last call's may be about to come free.
        if (known) return Effect.andThen(Effect.yieldNow, send(known, request))
        return Effect.flatMap(
          Effect.tryPromise({ try: () => destinations.open(request.url, options?.tls), catch: connectionFailure }),
          (destination) => send(destination, request)
        )
      }
    })
  })
)

const send = (destination: Destination, wire: WireRequest, mayResend = true): Effect.Effect<WireResponse, Failure> =>
  Effect.callback((resume) => {
    const { method, headers, body } = wire
    const fail = (error: unknown) => resume(Effect.fail(connectionFailure(error)))
    try {
      const bytes = bytesOf(body ?? "")
      const request = destination.request(method, headers, bytes.length)
      const staleUntil = mayResend && request.reusedSocket ? performance.now() + STALE_MILLIS : 0
      request.on("error", (error) =>
        isCut(error) && performance.now() < staleUntil ? resume(sendAfresh(destination, wire)) : fail(error)
      )
      // A short reply is whole by the next tick, so its reader need not wait again.
      request.on("response", (message) => process.nextTick(resume, Effect.succeed(responseOf(message))))
      if (!request.reusedSocket) limitConnecting(request, fail)
      request.end(bytes)
      return Effect.sync(() => giveUp(request))
    } catch (error) {
      return fail(error)
    }
  })

const isCut = ({ code }: NodeJS.ErrnoException) => code === "ECONNRESET" || code === "EPIPE"

/** If the server has closed one idle connection, it has probably closed the older ones too. */
const sendAfresh = (destination: Destination, wire: WireRequest) =>
  Effect.andThen(Effect.sync(destination.dropIdle), send(destination, wire, false))

/** A request that is still waiting for a proxy's tunnel reports nothing when it is destroyed. */
const limitConnecting = (request: ClientRequest, fail: (error: Error) => void) => {
  const timer = setTimeout(() => {
    fail(Object.assign(new Error(`no connection in ${CONNECT_MILLIS / 1000} s`), { code: "ETIMEDOUT" }))
    giveUp(request)
  }, CONNECT_MILLIS).unref()
  const stop = () => clearTimeout(timer)
  request.once("close", stop).once("response", stop)
  request.once("socket", (socket) => {
    if (socket.connecting) socket.once("encrypted" in socket ? "secureConnect" : "connect", stop)
    else stop()
  })
}

const decoders = new Map<string | undefined, "createUnzip" | "createBrotliDecompress">([
  ["gzip", "createUnzip"],
  ["deflate", "createUnzip"],
  ["br", "createBrotliDecompress"]
])

/** Locum asks for no compression, but a route's own headers may, and some servers compress unasked. */
const bodyOf = (message: IncomingMessage): Readable => {
  const decoder = decoders.get(message.headers["content-encoding"])
  if (decoder === undefined) return message
  const { pipeline } = process.getBuiltinModule("node:stream")
  return pipeline(message, process.getBuiltinModule("node:zlib")[decoder](), () => {})
}

const responseOf = (message: IncomingMessage): WireResponse => {
  const body = bodyOf(message)
  let waiting: ((next: WireResponse["read"]) => void) | undefined
  let ahead: Buffer | null = null
  const isWhole = () => body === message && message.complete

  const take = (): WireResponse["read"] | undefined => {
    const bytes: Buffer | null = ahead ?? body.read()
    ahead = null
    if (bytes !== null) return Effect.succeed(bytes)
    if (isWhole() || body.readableEnded) return Effect.undefined
    return body.destroyed ? Effect.fail(connectionFailure(body.errored)) : undefined
  }
  const wake = () => {
    const resume = waiting
    if (resume === undefined) return void (ahead ??= body.read())
    const next = take()
    if (next === undefined) return
    waiting = undefined
    resume(next)
  }
  const wait = Effect.callback<Uint8Array | undefined, Failure>((resume) => {
    waiting = resume
    wake()
  })
  body.on("readable", wake).on("end", wake).on("error", wake).on("close", wake)

  return {
    status: message.statusCode ?? 0,
    // Only `set-cookie` is ever a list, and nothing reads it.
    headers: message.headers as Headers,
    read: Effect.suspend(() => take() ?? wait),
    close: (options) => {
      waiting = undefined
      if (isWhole()) body.read()
      else if (options?.complete) drain(body.off("readable", wake))
      else body.destroy()
    }
  }
}

const drain = (body: Readable) => {
  const timer = setTimeout(() => body.destroy(), DRAIN_MILLIS).unref()
  body.once("close", () => clearTimeout(timer)).resume()
}
