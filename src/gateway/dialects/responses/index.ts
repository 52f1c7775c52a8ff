import type { Dialect } from "../dialect.ts"
import { boolean, optional } from "../fields.ts"
import { openaiError } from "../openai-error.ts"
import { type Asked, wholeReply } from "./items.ts"
import { decodeRequest } from "./request.ts"
import { streamWriter } from "./stream.ts"
import { emptyToolbox } from "./tools.ts"

/** OpenAI Responses. */
export const responses: Dialect = {
  decode: (body, headers) => {
    const toolbox = emptyToolbox()
    const request = decodeRequest(body, headers, toolbox)
    const asked: Asked = {
      toolbox,
      echo: {
        instructions: body.instructions ?? null,
        metadata: body.metadata ?? null,
        parallel_tool_calls: request.parallelToolCalls ?? true,
        temperature: request.temperature ?? null,
        top_p: request.topP ?? null,
        tool_choice: body.tool_choice ?? "auto",
        tools: body.tools ?? [],
        store: false
      }
    }
    return {
      request,
      stream: optional(boolean, body.stream, "stream") ?? false,
      whole: (reply, stamp) => wholeReply(asked, reply, stamp),
      writer: (stamp) => streamWriter(asked, stamp)
    }
  },
  error: openaiError
}
