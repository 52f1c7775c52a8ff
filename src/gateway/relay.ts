import * as Effect from "effect/Effect"
import type { Finish, ReplyEvent } from "../core/reply.ts"
import type { Deliver } from "../failover/Failover.ts"
import { routeHeaders } from "./answers.ts"
import type { StreamWriter } from "./dialects/dialect.ts"
import type { Outgoing } from "./port.ts"
import type { Problem } from "./problem.ts"

const KEEP_ALIVE_SECONDS = 15
/** Node's `fetch`, Claude Code and Codex all give up after 300 silent seconds. */
const HOLD_HEADERS_SECONDS = 240

const STREAM_HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  "cache-control": "no-cache",
  // Or nginx would buffer the stream.
  "x-accel-buffering": "no"
}

/** Writes one reply's events to a client. The 200 waits for the first of them, so an early failure keeps its status. */
export class Relay {
  private readonly writer: StreamWriter
  private readonly outgoing: Outgoing
  private quietSeconds = 0
  opened = false
  finish: Finish | undefined

  constructor(writer: StreamWriter, outgoing: Outgoing) {
    this.writer = writer
    this.outgoing = outgoing
  }

  private open(first: ReplyEvent | undefined) {
    this.opened = true
    this.outgoing.open(first?.type === "route" ? { ...STREAM_HEADERS, ...routeHeaders(first) } : STREAM_HEADERS)
  }

  readonly deliver: Deliver = (events) =>
    Effect.suspend(() => {
      if (!this.opened) this.open(events[0])
      this.quietSeconds = 0
      let text = ""
      for (const event of events) {
        text += this.writer.event(event)
        if (event.type === "finish") this.finish = event
      }
      if (this.finish === undefined) return text === "" ? Effect.void : this.outgoing.write(text)
      this.outgoing.end(text)
      return Effect.void
    })

  /** Breaks long silences until it is interrupted. `model` stands in the opening event if no route has been heard. */
  keepAlive(model: string): Effect.Effect<never> {
    const tick = Effect.suspend(() => {
      const wasQuiet = this.quietSeconds > 0
      this.quietSeconds += KEEP_ALIVE_SECONDS
      if (this.finish) return Effect.void
      if (this.opened) return wasQuiet ? this.outgoing.write(this.writer.keepAlive()) : Effect.void
      if (this.quietSeconds < HOLD_HEADERS_SECONDS) return Effect.void
      this.open(undefined)
      return this.outgoing.write(this.writer.event({ type: "route", provider: "", model }) + this.writer.keepAlive())
    })
    return Effect.forever(Effect.delay(tick, KEEP_ALIVE_SECONDS * 1000))
  }

  /** Ends an opened stream with an error event. */
  fail(problem: Problem): void {
    if (this.finish === undefined) this.outgoing.end(this.writer.failure(problem))
  }
}
