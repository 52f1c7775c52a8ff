import type * as Effect from "effect/Effect"
import type { Headers } from "../core/http.ts"
import type { ClientHeaders } from "./dialects/dialect.ts"
import type { Problem } from "./problem.ts"

/** A request, from a socket or from a client in this process. */
export interface Incoming {
  readonly method: string
  /** With no query. */
  readonly path: string
  readonly headers: ClientHeaders
  readonly body: Effect.Effect<string, Problem>
}

/** Takes one reply: either `send`, or `open` and any number of `write`s and then `end`. */
export interface Outgoing {
  readonly send: (status: number, headers: Headers, body: string) => void
  /** Starts a 200. */
  readonly open: (headers: Headers) => void
  /** Completes once the reader has room for more. */
  readonly write: (text: string) => Effect.Effect<void>
  readonly end: (text: string) => void
  /** Whether the client has stopped listening. */
  readonly hasLeft: () => boolean
}
