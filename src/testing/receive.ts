import type { IncomingHttpHeaders, IncomingMessage } from "node:http"
import { unescape } from "node:querystring"
import { parseObject } from "../core/json.ts"
import type { FakeRequest } from "./call.ts"
import { string } from "./json.ts"
import { protocols, services } from "./protocols.ts"

export const pathnameOf = (path: string): string => path.replace(/\?.*/s, "")

const keyOf = ({ authorization = "", ...headers }: IncomingHttpHeaders): string | undefined =>
  /^Bearer (.*)/i.exec(authorization)?.[1] ??
  /^AWS4-HMAC-SHA256 Credential=([^/]*)/.exec(authorization)?.[1] ??
  (headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers["api-key"])?.toString()

/** Reads a request. One whose body is not a JSON object is rejected already. */
export const receive = (incoming: IncomingMessage, text: string): FakeRequest => {
  const { method = "GET", url: path = "/", headers, socket } = incoming
  const pathname = pathnameOf(path)
  const protocol = method === "POST" ? protocols.find((name) => services[name].path.test(pathname)) : undefined
  const named = protocol && services[protocol].path.exec(pathname)?.groups
  const parsed = text === "" ? undefined : parseObject(text)
  const body = parsed ?? {}
  return {
    method,
    path,
    headers,
    key: keyOf(headers),
    protocol,
    model: named ? unescape(named.model ?? "") : string(body.model),
    stream: named ? named.stream !== undefined : body.stream === true,
    body,
    rejection: protocol && !parsed ? "The request body is not a JSON object." : undefined,
    get closed() {
      return socket.destroyed
    }
  }
}
