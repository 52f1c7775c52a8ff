import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { classify } from "../../classify/classify.ts"
import { exitWith, UsageError } from "../failure.ts"
import { messageOf } from "../terminal/input.ts"
import { notify, print, toJson } from "../terminal/screen.ts"
import { dim, oneLine } from "../terminal/text.ts"

const maybe = <S extends Schema.Top>(schema: S) => Schema.optional(Schema.NullOr(schema))

const decodeReply = Schema.decodeUnknownResult(
  Schema.fromJsonString(
    Schema.Struct({
      provider: maybe(Schema.String),
      status: Schema.Union([Schema.Int, Schema.FiniteFromString]),
      headers: maybe(Schema.Record(Schema.String, Schema.Unknown)),
      body: Schema.optional(Schema.Unknown),
      now: maybe(Schema.Union([Schema.Finite, Schema.DateTimeUtcFromString]))
    })
  )
)

/** No reply was received before 1973, so a number that would be so in milliseconds is in seconds. */
const epochMillis = (time: number) => (time < 1e11 ? time * 1000 : time)

const classifyLine = (line: string, clock: number): Result.Result<object, string> =>
  Result.flatMap(Result.mapError(decodeReply(line), messageOf), ({ provider, status, headers, body, now }) =>
    Result.try({
      try: () => {
        const failure = classify({
          provider: provider ?? undefined,
          status,
          headers: Object.fromEntries(
            Object.entries(headers ?? {}).map(([name, value]) => [name, String(value ?? "")])
          ),
          body: typeof body === "string" ? body : body === undefined || body === null ? "" : JSON.stringify(body),
          now: typeof now === "number" ? epochMillis(now) : (now?.epochMilliseconds ?? clock)
        })
        const { kind, resetSeconds = null, cause = null, scope = null } = failure
        return { kind, reset_seconds: resetSeconds, cause, scope }
      },
      // JSON can be parsed to a greater depth than it can be written back.
      catch: messageOf
    })
  )

/** Writes one line for each line read, so that a bad one does not shift the answers after it. */
export const classifyLines: () => Effect.Effect<void, UsageError> = Effect.fnUntraced(function* () {
  if (process.stdin.isTTY) yield* notify(dim('Type one reply a line, such as {"status": 429, "body": "Slow down"}.'))
  let number = 0
  const answer = Effect.fnUntraced(function* (line: string) {
    number++
    if (line.trim() === "") return
    const result = classifyLine(line, yield* Clock.currentTimeMillis)
    if (Result.isSuccess(result)) return yield* print(toJson(result.success))
    const error = `Line ${number} is not a reply: ${oneLine(result.failure)}`
    yield* exitWith(2)
    yield* print(toJson({ kind: null, reset_seconds: null, error }))
    yield* notify(error)
  })
  yield* Stream.fromAsyncIterable(
    process.stdin as AsyncIterable<Uint8Array>,
    (cause) => new UsageError({ message: `Could not read standard input: ${messageOf(cause)}.` })
  ).pipe(Stream.decodeText(), Stream.splitLines, Stream.runForEach(answer))
})
