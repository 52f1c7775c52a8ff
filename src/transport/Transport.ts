import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Failure } from "../core/failure.ts"
import type { Headers, WireRequest } from "../core/http.ts"

export interface WireResponse {
  readonly status: number
  readonly headers: Headers
  /** The next bytes of the body, or `undefined` at its end. */
  readonly read: Effect.Effect<Uint8Array | undefined, Failure>
  /** Frees the connection, and may be called again. `complete`: the reply is whole, so the connection can be reused. */
  readonly close: (options?: { readonly complete?: boolean }) => void
}

export interface SendOptions {
  readonly tls?: { readonly verify: boolean; readonly caFile?: string | undefined } | undefined
}

/** Sends HTTP requests. It never follows a redirect, and interrupting it closes the connection. */
export class Transport extends Context.Service<
  Transport,
  { readonly send: (request: WireRequest, options?: SendOptions) => Effect.Effect<WireResponse, Failure> }
>()("locum/Transport") {}
