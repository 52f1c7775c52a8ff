import * as Effect from "effect/Effect"
import type { Failure } from "../../core/failure.ts"
import type { Headers, WireRequest } from "../../core/http.ts"
import { type JsonObject, parseObject } from "../../core/json.ts"
import { userAgent } from "../../core/version.ts"
import { readBody } from "../../transport/body.ts"
import { Transport } from "../../transport/Transport.ts"
import { textAt } from "../fields.ts"

const LIMIT_BYTES = 256 * 1024
/** Generous, because giving up on a refresh that went through loses the login. */
const LIMIT_SECONDS = 120

export interface Reply {
  readonly host: string
  readonly status: number
  readonly headers: Headers
  readonly json: JsonObject | undefined
  /** The OAuth error code. The rest of an error is never shown, as it can echo a token. */
  readonly code: string | undefined
}

export type Fields = Readonly<Record<string, string>>

export const postForm = (url: string, fields: Fields, headers?: Headers): WireRequest => ({
  method: "POST",
  url,
  headers: { "content-type": "application/x-www-form-urlencoded", ...headers },
  body: new URLSearchParams(fields).toString()
})

export const postJson = (url: string, fields: Fields, headers?: Headers): WireRequest => ({
  method: "POST",
  url,
  headers: { "content-type": "application/json", ...headers },
  body: JSON.stringify(fields)
})

const codeOf = (json: JsonObject | undefined) =>
  [["error"], ["error", "code"], ["error", "type"], ["base_resp", "status_msg"]]
    .map((path) => textAt(json, ...path))
    .find((code) => code !== undefined && /^[a-z]+(_[a-z]+)+$/.test(code) && code.length <= 40)

export const send: (request: WireRequest) => Effect.Effect<Reply, Failure, Transport> = Effect.fnUntraced(
  function* (request: WireRequest) {
    const transport = yield* Transport
    const headers = { accept: "application/json", "user-agent": userAgent, ...request.headers }
    const response = yield* transport.send({ ...request, headers })
    const json = parseObject(yield* readBody(response, LIMIT_BYTES))
    const { host } = new URL(request.url)
    return { host, status: response.status, headers: response.headers, json, code: codeOf(json) }
  },
  (reply, request) =>
    Effect.timeoutOrElse(reply, {
      duration: LIMIT_SECONDS * 1000,
      orElse: () =>
        Effect.fail<Failure>({
          kind: "transient",
          cause: "timeout",
          message: `${new URL(request.url).host} did not answer within ${LIMIT_SECONDS} s.`
        })
    })
)

/** A reply that says nothing about the login: a server's fault, a throttle, or a page from a proxy or CDN. */
export const isOutage = ({ status, headers, json, code }: Reply): boolean =>
  json === undefined ||
  status >= 500 ||
  status === 408 ||
  status === 429 ||
  code === "server_error" ||
  code === "temporarily_unavailable" ||
  // GitHub throttles with a 403.
  (status === 403 && (headers["retry-after"] !== undefined || headers["x-ratelimit-remaining"] === "0"))

export const summary = ({ host, status, code }: Reply): string =>
  `${host} answered ${status}${code === undefined ? "" : ` ${code}`}`

/** For a reply that neither gives what was asked for nor definitely refuses it. */
export const unusable = (reply: Reply): Failure => ({
  kind: "transient",
  cause: reply.status >= 400 ? "server" : "invalid_reply",
  message: `${summary(reply)}${reply.status >= 400 ? "" : " without the expected fields"}.`
})
