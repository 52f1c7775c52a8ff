import * as Effect from "effect/Effect"
import type { LocumError } from "../../core/errors.ts"
import type { Finish, ReplyEvent } from "../../core/reply.ts"
import { routeLabel } from "../../core/wording.ts"
import { type Call, Failover } from "../../failover/Failover.ts"

const MAX_RESTARTS = 2

/** Whoever is reading an answer as it arrives. */
export interface Reader {
  readonly text: (text: string) => Effect.Effect<void>
  readonly reasoning?: (text: string) => Effect.Effect<void>
  readonly notice: (text: string) => Effect.Effect<void>
}

export interface Answer {
  readonly text: string
  readonly finish: Finish
}

const streamOnce = Effect.fnUntraced(function* (call: Call, reader: Reader) {
  let text = ""
  let finish: Finish | undefined
  const take = (event: ReplyEvent) => {
    if (event.type === "finish") finish = event
    if (event.type !== "delta") return Effect.void
    if (event.block === "reasoning") return reader.reasoning?.(event.text) ?? Effect.void
    text += event.text
    return reader.text(event.text)
  }
  yield* (yield* Failover).stream(call, (events) => Effect.forEach(events, take, { discard: true }))
  return finish === undefined ? yield* Effect.die("A stream succeeded without a finish") : { text, finish }
})

/** Streams an answer. One that is cut has benched its route, so asking again gets a whole one from the next. */
export const streamAnswer = (
  call: Call,
  reader: Reader,
  restartsLeft: number = MAX_RESTARTS
): Effect.Effect<Answer, LocumError, Failover> =>
  Effect.catchTag(streamOnce(call, reader), "PartialOutputError", (error) => {
    const cut = error.attempts.findLast(({ outcome }) => outcome !== "skipped")
    const wouldRecur = cut?.outcome === "content_policy" || cut?.outcome === "bad_request"
    if (cut === undefined || wouldRecur || restartsLeft === 0) return Effect.fail(error)
    return Effect.andThen(
      reader.notice(`The answer from ${routeLabel(cut)} was cut short. Starting it again.`),
      streamAnswer(call, reader, restartsLeft - 1)
    )
  })
