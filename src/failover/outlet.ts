import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Finish, ReplyEvent, ReplyPart } from "../core/reply.ts"
import type { Request } from "../core/request.ts"
import { Transcript } from "../core/transcript.ts"
import type { MidStream, Route } from "../resolve/route.ts"
import { continuationOf, Splice } from "./continuation.ts"
import type { Deliver } from "./Failover.ts"

/** Stands between a call's attempts and its caller, and knows what the caller has already been given. */
export class Outlet {
  readonly #original: Request
  readonly #midStream: MidStream
  readonly #deliver: Deliver
  readonly #delivered = new Transcript()
  #committed = false
  #heardFrom: Route | undefined
  /** Of the attempt under way. */
  #held: Array<ReplyEvent> = []
  #splice: Splice | undefined
  #spoke = false

  constructor(request: Request, midStream: MidStream, deliver: Deliver) {
    this.#original = request
    this.#midStream = midStream
    this.#deliver = deliver
  }

  /** What the caller has been given, once that includes text or a tool call. */
  get partial(): ReadonlyArray<ReplyPart> | undefined {
    return this.#committed ? this.#delivered.parts : undefined
  }

  /** The latest attempt delivered text or a tool call, so it cannot be tried again. */
  get spoke(): boolean {
    return this.#spoke
  }

  /** Another route may be asked to finish what was delivered. */
  get canContinue(): boolean {
    return (
      this.#midStream === "continue" &&
      this.#original.format === undefined &&
      this.#delivered.parts.every(({ type }) => type === "text" || type === "reasoning")
    )
  }

  /** Starts an attempt, and gives what it should ask for. */
  begin(): Request {
    this.#held = []
    this.#spoke = false
    if (!this.#committed) return this.#original
    const { text, openBlock } = this.#delivered
    this.#splice = new Splice(text, openBlock === "text")
    return continuationOf(this.#original, text)
  }

  forward(route: Route, events: ReadonlyArray<ReplyEvent>): Effect.Effect<void> {
    if (this.#midStream !== "buffer") return this.#send(route, this.#splice?.pass(events, false) ?? events)
    for (const event of events) this.#held.push(event)
    return Effect.void
  }

  finish(route: Route, events: ReadonlyArray<ReplyEvent>, finish: Finish): Effect.Effect<void> {
    return this.#send(route, [...this.#held, ...(this.#splice?.pass(events, true) ?? events), finish])
  }

  /** Ends reasoning that a failed attempt left open. It has no seal, so it is never replayed. */
  abandon(route: Route): Effect.Effect<void> {
    const isThinking = this.#delivered.openBlock === "reasoning"
    return isThinking ? this.#send(route, [{ type: "close", block: "reasoning" }]) : Effect.void
  }

  #send(route: Route, events: ReadonlyArray<ReplyEvent>): Effect.Effect<void> {
    if (!Arr.isReadonlyArrayNonEmpty(events)) return Effect.void
    if (this.#midStream !== "buffer") this.#delivered.add(events)
    if (!this.#spoke && events.some(commits)) this.#spoke = this.#committed = true
    if (this.#heardFrom === route) return this.#deliver(events)
    this.#heardFrom = route
    return this.#deliver([{ type: "route", provider: route.provider, model: route.model }, ...events])
  }
}

const commits = (event: ReplyEvent) =>
  event.type === "delta" ? event.block === "text" : event.type === "tool-call" || event.type === "opaque"
