import * as Effect from "effect/Effect"
import type { Failure } from "../core/failure.ts"
import type { WireResponse } from "./Transport.ts"

/** Reads a body as text, and closes the response. Reading stops at the limit, so a longer body comes back cut. */
export const readBody: (
  response: WireResponse,
  limitBytes: number,
  onBytes?: (bytes: Uint8Array) => void
) => Effect.Effect<string, Failure> = Effect.fnUntraced(
  function* (response: WireResponse, limitBytes: number, onBytes?: (bytes: Uint8Array) => void) {
    const chunks: Array<Uint8Array> = []
    let size = 0
    while (size < limitBytes) {
      const bytes = yield* response.read
      if (bytes === undefined) break
      chunks.push(bytes)
      size += bytes.length
      onBytes?.(bytes)
    }
    return utf8.decode(Buffer.concat(chunks, Math.min(size, limitBytes)))
  },
  (read, response) => Effect.ensuring(read, Effect.sync(response.close))
)

/** The response as it was before `bytes` were read from it. */
export const unread = (response: WireResponse, bytes: Uint8Array): WireResponse => {
  const first = [Effect.succeed(bytes)]
  return { ...response, read: Effect.suspend(() => first.pop() ?? response.read) }
}

const utf8 = new TextDecoder()

export const bytesOf = (body: string | Uint8Array): Uint8Array => (typeof body === "string" ? Buffer.from(body) : body)
