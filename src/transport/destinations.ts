import { readFile } from "node:fs/promises"
import type * as Http from "node:http"
import type * as Https from "node:https"
import { urlToHttpOptions } from "node:url"
import { getProxyForUrl } from "proxy-from-env"
import type { SendOptions } from "./Transport.ts"

/** Everything about a URL that can be worked out once. */
export interface Destination {
  readonly request: (options: Https.RequestOptions) => Http.ClientRequest
  readonly options: Https.RequestOptions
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
    const { protocol, hostname, port, path } = urlToHttpOptions(new URL(url))
    const secure = protocol === "https:"
    // An `import` of these would run their lazy getters, which load a WebSocket client on newer Nodes.
    const client = secure ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http")
    const proxy = getProxyForUrl(url)
    const agentKey = `${protocol} ${proxy}`
    const agent =
      this.#agents.get(agentKey) ?? (proxy ? proxyAgent(proxy, secure) : Promise.resolve(new client.Agent(pooling)))
    this.#agents.set(agentKey, agent)
    const trust = tls && { rejectUnauthorized: tls.verify, ca: tls.caFile && (await readFile(tls.caFile, "utf8")) }
    const options = {
      protocol,
      hostname,
      port,
      path,
      agent: await agent,
      ...trust,
      ...(proxy && secure && identityOf(hostname))
    }
    const destination = { request: client.request, options }
    if (this.#known.size >= MAX_REMEMBERED_URLS) this.#known.clear()
    this.#known.set(keyOf(url, tls), destination)
    return destination
  }

  async close(): Promise<void> {
    for (const agent of await Promise.allSettled(this.#agents.values())) {
      if (agent.status === "fulfilled") agent.value.destroy()
    }
  }
}

const keyOf = (url: string, tls: SendOptions["tls"]) => (tls ? `${url} ${tls.verify} ${tls.caFile}` : url)

/** Through a tunnel to an IP address, the certificate would otherwise be checked against `localhost`. */
const identityOf = (hostname: string | null | undefined): Https.RequestOptions => ({
  checkServerIdentity: (_, certificate) =>
    process.getBuiltinModule("node:tls").checkServerIdentity(hostname ?? "", certificate)
})

const proxyAgent = async (proxy: string, secure: boolean): Promise<Http.Agent> =>
  secure
    ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, pooling)
    : new (await import("http-proxy-agent")).HttpProxyAgent(proxy, pooling)
