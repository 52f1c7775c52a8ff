import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { shorten } from "../core/wording.ts"
import type { OnOutcome, Outcome } from "./handler.ts"
import type { Incoming } from "./port.ts"

const FLUSH_MILLIS = 25

interface Entry extends Pick<Incoming, "method" | "path"> {
  readonly outcome: Outcome
  readonly startedAt: number
  readonly endedAt: number
}

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`

/** One logfmt field. Whatever a client or a config put in the value, it stays one field of plain text. */
const field = (name: string, value: string | number | undefined) => {
  if (value === undefined) return ""
  const plain = typeof value === "number" || /^[\w/.:,@-]+$/.test(value)
  return ` ${name}=${plain ? value : JSON.stringify(value).replace(/[^ -~]/g, escaped)}`
}

/** It holds no provider's message, since those can quote the prompt. */
const lineOf = ({ method, path, outcome, startedAt, endedAt }: Entry): string => {
  const result =
    "status" in outcome
      ? field("status", outcome.status) + field("error", outcome.code)
      : field("status", 200) +
        field("provider", outcome.provider) +
        field("model", outcome.model) +
        field("finish", outcome.reason) +
        field("input_tokens", outcome.usage.input) +
        field("output_tokens", outcome.usage.output)
  const attempts = outcome.attempts?.map((attempt) => `${attempt.provider}:${attempt.outcome}`).join(",")
  return `time=${new Date(endedAt).toISOString()}${field("method", method)}${field("path", shorten(path, 80))}${result}${field("attempts", attempts)} ms=${endedAt - startedAt}\n`
}

/** Logs calls a few at a time, because a write to standard error blocks and would be a tenth of a call's cost. */
export const makeLog = (write: (text: string) => void): Effect.Effect<OnOutcome, never, Scope.Scope> =>
  Effect.suspend(() => {
    const pending: Array<Entry> = []
    let timer: NodeJS.Timeout | undefined
    const flush = () => {
      clearTimeout(timer)
      timer = undefined
      if (pending.length > 0) write(pending.splice(0).map(lineOf).join(""))
    }
    const log: OnOutcome = ({ method, path }, outcome, startedAt, endedAt) => {
      pending.push({ method, path, outcome, startedAt, endedAt })
      timer ??= setTimeout(flush, FLUSH_MILLIS)
    }
    return Effect.as(
      Effect.addFinalizer(() => Effect.sync(flush)),
      log
    )
  })
