import { HttpsProxyAgent } from "https-proxy-agent"
import type { ClientRequest } from "node:http"
import type { Socket } from "node:net"
import { GIVEN_UP } from "./give-up.ts"

type Options = Parameters<HttpsProxyAgent<string>["connect"]>[1]

/** Until the proxy answers CONNECT, the socket is not the request's, and destroying the request would leave it open. */
export class TunnelAgent extends HttpsProxyAgent<string> {
  override async connect(request: ClientRequest, options: Options): Promise<Socket> {
    if (request.destroyed) throw new Error("the request was given up")
    const waiting = new AbortController()
    const abort = () => waiting.abort()
    request.once(GIVEN_UP, abort)
    // The socket is opened before `connect` first waits, so no other request sees this signal.
    this.connectOpts.signal = waiting.signal
    return super.connect(request, options).finally(() => request.off(GIVEN_UP, abort))
  }
}
