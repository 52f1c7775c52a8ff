import { readFile } from "node:fs/promises"
import type * as Http from "node:http"
import type * as Https from "node:https"
import { urlToHttpOptions } from "node:url"
import { getProxyForUrl } from "proxy-from-env"
import type { Headers } from "../core/http.ts"
import { originAgent } from "./origin-agent.ts"
import type { SendOptions } from "./Transport.ts"

/** One URL, about which everything has been worked out once. */
export interface Destination {
  readonly request: (method: string, headers: Headers, length: number) => Http.ClientRequest
  readonly hasIdle: () => boolean
  /** Closes the idle connections to its origin. */
  readonly dropIdle: () => void
}

const IDLE_SOCKET_MILLIS = 30_000
const MAX_REMEMBERED_URLS = 1_000
const pooling = { keepAlive: true, timeout: IDLE_SOCKET_MILLIS }

/** Keep-alive connection pools, direct or through the proxy that the environment names. */
export class Destinations {
  readonly #known = new Map<string, Destination>()
  readonly #agents = new Map<string, Promise<Http.Agent>>()

  known(url: string, tls: SendOptions["tls"]): Destination | undefined {
    return this.#known.get(keyOf(url, tls))
  }

  async open(url: string, tls: SendOptions["tls"]): Promise<Destination> {
    const address = new URL(url)
    const { protocol, hostname, port, path } = urlToHttpOptions(address)
    const secure = protocol === "https:"
    // An `import` of these would run their lazy getters, which load a WebSocket client on newer Nodes.
    const client = secure ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http")
    const proxy = getProxyForUrl(url)
    const agentKey = `${keyOf(address.origin, tls)} ${proxy}`
    const agent =
      this.#agents.get(agentKey) ??
      (proxy ? proxyAgent(proxy, secure) : Promise.resolve(originAgent(client.Agent, pooling)))
    this.#agents.set(agentKey, agent)
    const trust = tls && { rejectUnauthorized: tls.verify, ca: tls.caFile && (await readFile(tls.caFile, "utf8")) }
    const more = { ...trust, ...(proxy && secure && identityOf(hostname)) }
    const pool = await agent
    const request: Destination["request"] = (method, given, length) => {
      // As a flat list, Node writes headers straight out. Its proxy agent for plain HTTP needs them by name.
      const headers = proxy ? given : flatHeaders(given, address.host, length)
      const started = client.request({ protocol, hostname, port, path, method, headers, agent: pool, ...more })
      return proxy ? watchProxy(started, secure) : started
    }
    const destination = {
      request,
      hasIdle: () => Object.keys(pool.freeSockets).length > 0,
      dropIdle: () => dropIdle(pool)
    }
    if (this.#known.size >= MAX_REMEMBERED_URLS) this.#known.clear()
    this.#known.set(keyOf(url, tls), destination)
    return destination
  }

  /** A call that outlives the pools keeps its connection: a cut would count against a healthy provider. */
  async close(): Promise<void> {
    for (const agent of await Promise.allSettled(this.#agents.values())) {
      if (agent.status === "rejected") continue
      agent.value.maxFreeSockets = 0
      dropIdle(agent.value)
    }
  }
}

const dropIdle = (agent: Http.Agent) => {
  for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy()
}

const flatHeaders = (headers: Headers, host: string, length: number) => {
  const flat = ["host", headers.host ?? host, "content-length", String(length)]
  for (const name in headers) if (name !== "host" && name !== "content-length") flat.push(name, headers[name] ?? "")
  return flat
}

const keyOf = (url: string, tls: SendOptions["tls"]) => (tls ? `${url} ${tls.verify} ${tls.caFile}` : url)

/** Through a tunnel to an IP address, the certificate would otherwise be checked against `localhost`. */
const identityOf = (hostname: string | null | undefined): Https.RequestOptions => ({
  checkServerIdentity: (_, certificate) =>
    process.getBuiltinModule("node:tls").checkServerIdentity(hostname ?? "", certificate)
})

const proxyAgent = async (proxy: string, secure: boolean): Promise<Http.Agent> => {
  // The URL is not quoted, as it may hold a password.
  if (!/^https?:/i.test(proxy) || !URL.canParse(proxy)) {
    throw new Error(`${secure ? "HTTPS" : "HTTP"}_PROXY or ALL_PROXY is not an http:// or https:// URL`)
  }
  return secure
    ? new (await import("./tunnel-agent.ts")).TunnelAgent(proxy, pooling)
    : new (await import("http-proxy-agent")).HttpProxyAgent(proxy, pooling)
}

/** A proxy's refusal would otherwise pass for the provider's, and count against the key. */
const watchProxy = (request: Http.ClientRequest, tunnels: boolean) =>
  request.once(tunnels ? "proxyConnect" : "response", ({ statusCode }: Pick<Http.IncomingMessage, "statusCode">) => {
    if (tunnels ? statusCode === 200 : statusCode !== 407) return
    request.emit("error", new Error(`the proxy refused the connection (${statusCode})`))
    request.destroy()
  })
