import * as Effect from "effect/Effect"
import { UsageError } from "../failure.ts"

const MAX_INPUT_BYTES = 64 * 1024 * 1024

/** All of standard input, as text. */
export const readInput: Effect.Effect<string, UsageError> = Effect.tryPromise({
  try: async () => {
    const chunks: Array<Buffer> = []
    let size = 0
    for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > MAX_INPUT_BYTES) throw new RangeError("it is over the limit of 64 MB")
      chunks.push(chunk)
    }
    return new TextDecoder().decode(Buffer.concat(chunks))
  },
  catch: (cause) => new UsageError({ message: `Could not read standard input: ${messageOf(cause)}.` })
})

export const messageOf = (cause: unknown): string => (cause instanceof Error ? cause.message : String(cause))
