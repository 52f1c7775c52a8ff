import type { Json, JsonObject } from "../../core/json.ts"
import type { Attempt, Finish, Reply, ReplyEvent } from "../../core/reply.ts"
import type { Request } from "../../core/request.ts"
import type { Problem } from "../problem.ts"

/** Names are in lower case. */
export type ClientHeaders = Readonly<Record<string, string | ReadonlyArray<string> | undefined>>

/** An object on its way to `JSON.stringify`, which leaves out what is undefined. */
export type Wire = { readonly [key: string]: Json | Wire | ReadonlyArray<Wire> | undefined }

/** A protocol as clients speak it to the gateway. Pure. */
export interface Dialect {
  /** Throws `InvalidRequest`. */
  readonly decode: (body: JsonObject, headers: ClientHeaders) => Exchange
  readonly error: (problem: Problem) => Wire
}

/** A decoded request, and the way to word its answer. */
export interface Exchange {
  readonly request: Request
  readonly stream: boolean
  readonly whole: (reply: Reply, stamp: Stamp) => Wire
  readonly writer: (stamp: Stamp) => StreamWriter
}

/** What marks one reply. */
export interface Stamp {
  /** Letters and digits. */
  readonly id: string
  readonly epochSeconds: number
}

/** Gives server-sent events as text. A `route` event comes before anything else. */
export interface StreamWriter {
  readonly event: (event: ReplyEvent) => string
  readonly keepAlive: () => string
  readonly failure: (problem: Problem) => string
}

export const namedEvent = (type: string, fields: Wire): string =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`

export const attemptsOf = (attempts: ReadonlyArray<Attempt>): ReadonlyArray<Wire> =>
  attempts.map(({ provider, model, outcome, adjustments }) => ({ provider, model, outcome, adjustments }))

/** The `locum` field of a reply. A stream's headers name the first route heard from; this names the one that finished. */
export const provenance = ({ provider, model, attempts }: Finish): Wire => ({
  provider,
  model,
  attempts: attemptsOf(attempts)
})
