import type { Dialect } from "../dialect.ts"
import { boolean, object, optional } from "../fields.ts"
import { openaiError } from "../openai-error.ts"
import { streamWriter, wholeReply } from "./reply.ts"
import { decodeRequest } from "./request.ts"

/** OpenAI Chat Completions. */
export const chat: Dialect = {
  decode: (body) => {
    const includeUsage = optional(object, body.stream_options, "stream_options")?.include_usage === true
    return {
      request: decodeRequest(body),
      stream: optional(boolean, body.stream, "stream") ?? false,
      whole: wholeReply,
      writer: (stamp) => streamWriter(stamp, includeUsage)
    }
  },
  error: openaiError
}
