import * as Effect from "effect/Effect"
import type { HttpServerRequest } from "effect/http/HttpServerRequest"
import type { IncomingMessage, ServerResponse } from "node:http"
import type { Incoming, Outgoing } from "./port.ts"
import { INVALID, type Problem } from "./problem.ts"

export const MEGABYTE: number = 1024 * 1024

const tooLarge = (maxBytes: number): Problem => ({
  status: 413,
  code: "request_too_large",
  message: `The body is over ${maxBytes / MEGABYTE} MB. LOCUM_GATEWAY_MAX_BODY_MB sets this limit.`
})

const COMPRESSED: Problem = { status: 415, code: "unsupported_encoding", message: "Send the body uncompressed." }
const CUT: Problem = { ...INVALID, message: "The body ended early." }

const utf8 = new TextDecoder()

/** Reads Node's request itself: Effect's reader adds a fiber and a copy to every call. */
const bodyOf = (message: IncomingMessage, response: ServerResponse, maxBytes: number): Incoming["body"] => {
  const { headers } = message
  const declared = Number(headers["content-length"])
  if (declared > maxBytes) return Effect.fail(tooLarge(maxBytes))
  if ((headers["content-encoding"] ?? "identity") !== "identity") return Effect.fail(COMPRESSED)
  return Effect.callback((resume) => {
    if (headers.expect !== undefined && message.httpVersion === "1.1") response.writeContinue()
    const chunks: Array<Buffer> = []
    let size = 0
    const end = () => resume(Effect.sync(() => utf8.decode(Buffer.concat(chunks.splice(0)))))
    const gather = (chunk: Buffer) => {
      size += chunk.length
      if (size > maxBytes) return resume(Effect.fail(tooLarge(maxBytes)))
      chunks.push(chunk)
      if (size === declared) end()
    }
    message.on("data", gather).on("end", end)
    message.on("error", () => resume(Effect.fail(CUT)))
  })
}

export const incomingOf = (
  request: HttpServerRequest,
  message: IncomingMessage,
  response: ServerResponse,
  maxBytes: number
): Incoming => {
  const query = request.url.indexOf("?")
  return {
    method: request.method,
    path: query === -1 ? request.url : request.url.slice(0, query),
    headers: message.headers,
    body: bodyOf(message, response, maxBytes)
  }
}

/** Writes to Node's response itself: an Effect `Stream` would add a queue and a copy to every chunk. */
export const outgoingOf = (response: ServerResponse): Outgoing => ({
  send: (status, headers, body) => {
    response.writeHead(status, Object.assign({ "content-length": Buffer.byteLength(body) }, headers)).end(body)
  },
  open: (headers) => {
    response.writeHead(200, headers)
  },
  write: (text) =>
    response.write(text)
      ? Effect.void
      : Effect.callback((resume) => {
          const drained = () => resume(Effect.void)
          response.once("drain", drained)
          return Effect.sync(() => response.off("drain", drained))
        }),
  end: (text) => {
    response.end(text)
  },
  hasLeft: () => response.destroyed
})
