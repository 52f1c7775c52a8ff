import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { LocumError } from "../core/errors.ts"
import type { Failure } from "../core/failure.ts"
import type { Reply, ReplyEvent } from "../core/reply.ts"
import type { Request } from "../core/request.ts"
import type { Chain, MidStream, Route, Selector } from "../resolve/route.ts"

export interface Call {
  readonly selector: Selector
  readonly request: Request
  /** Keeps calls on one credential. By default a conversation is known by its opening messages. */
  readonly conversation?: string | undefined
  /** Beats `fallback.mid_stream`. */
  readonly midStream?: MidStream | undefined
  /** Gives a reason to skip a route, such as the gateway's own address. */
  readonly exclude?: ((route: Route) => string | undefined) | undefined
  /** For checks: changes the chain that the selector gives. */
  readonly narrow?: ((chain: Chain) => Chain) | undefined
  /** For drills: the primary fails so, and is sent no request. */
  readonly drill?: Failure | undefined
}

/** Takes a reply's events as they arrive. The upstream is not read while it waits, which is the backpressure. */
export type Deliver = (events: readonly [ReplyEvent, ...Array<ReplyEvent>]) => Effect.Effect<void>

/** The one loop, under the library, the CLI, the gateway and the SDK clients. */
export class Failover extends Context.Service<
  Failover,
  {
    readonly generate: (call: Call) => Effect.Effect<Reply, LocumError>
    /** Succeeds once the `finish` event has been delivered. */
    readonly stream: (call: Call, deliver: Deliver) => Effect.Effect<void, LocumError>
  }
>()("locum/Failover") {}
