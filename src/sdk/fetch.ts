import * as Effect from "effect/Effect"
import * as Cause from "effect/Cause"
import * as Exit from "effect/Exit"
import type * as Fiber from "effect/Fiber"
import * as Latch from "effect/Latch"
import type { Incoming, Outgoing } from "../gateway/port.ts"

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>

/** Starts answering a request. */
export type Start = (incoming: Incoming, outgoing: Outgoing) => Fiber.Fiber<void>

/** The SDKs add keys, organisations and headers from the environment. None of those is among these. */
const PASSED_HEADERS = ["anthropic-version", "anthropic-beta", "x-locum-conversation"]

const incomingOf = (input: string | URL | Request, init: RequestInit | undefined): Incoming => {
  const { pathname } = new URL(input instanceof Request ? input.url : input)
  const headers = init?.headers instanceof Headers ? init.headers : new Headers(init?.headers)
  return {
    method: init?.method?.toUpperCase() ?? "GET",
    // OpenAI's client expects `/v1` in its base URL, and Anthropic's adds it.
    path: pathname.startsWith("/v1/") ? pathname : `/v1${pathname}`,
    headers: Object.fromEntries(
      PASSED_HEADERS.flatMap((name) => (headers.has(name) ? [[name, headers.get(name) ?? ""]] : []))
    ),
    body: Effect.succeed(typeof init?.body === "string" ? init.body : "")
  }
}

/** How many writes may wait unread before the upstream is paused. */
const UNREAD_WRITES = 16

/** A `fetch` that ends in this process. Aborting it, or cancelling its body, stops the call. */
export const fetchThrough =
  (start: Start): Fetch =>
  (input, init) =>
    new Promise((resolve, reject) => {
      const signal = init?.signal
      signal?.throwIfAborted()
      const room = Latch.makeUnsafe()
      let body: ReadableStreamDefaultController<Uint8Array> | undefined
      let left = false

      const settle = () => signal?.removeEventListener("abort", abort)
      const cancel = () => {
        left = true
        body = undefined
        settle()
        call.interruptUnsafe()
      }
      const abort = () => {
        reject(signal?.reason)
        body?.error(signal?.reason)
        cancel()
      }
      signal?.addEventListener("abort", abort)

      const call = start(incomingOf(input, init), {
        send: (status, headers, text) => {
          settle()
          resolve(new Response(text, { status, headers }))
        },
        open: (headers) => {
          const stream = new ReadableStream<Uint8Array>(
            { start: (controller) => void (body = controller), pull: () => void room.openUnsafe(), cancel },
            { highWaterMark: UNREAD_WRITES }
          )
          resolve(new Response(stream, { headers }))
        },
        write: (text) => {
          body?.enqueue(Buffer.from(text))
          if ((body?.desiredSize ?? 1) > 0) return Effect.void
          room.closeUnsafe()
          return room.await
        },
        end: (text) => {
          body?.enqueue(Buffer.from(text))
          body?.close()
          settle()
        },
        hasLeft: () => left
      })
      // The handler always answers, so this is for a call that ended before it was reached.
      call.addObserver((exit) => {
        if (Exit.isFailure(exit)) reject(Cause.squash(exit.cause))
      })
    })
