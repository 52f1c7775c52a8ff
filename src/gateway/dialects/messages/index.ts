import type { Dialect } from "../dialect.ts"
import { boolean, optional } from "../fields.ts"
import { errorBody, streamWriter, wholeReply } from "./reply.ts"
import { decodeRequest } from "./request.ts"

/** Anthropic Messages. */
export const messages: Dialect = {
  decode: (body, headers) => ({
    request: decodeRequest(body, headers),
    stream: optional(boolean, body.stream, "stream") ?? false,
    whole: wholeReply,
    writer: streamWriter
  }),
  error: errorBody
}
