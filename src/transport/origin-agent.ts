import type * as Http from "node:http"

/** What Node calls on an agent, and leaves out of its types. */
interface Pooling extends Http.Agent {
  options: Http.AgentOptions
  addRequest(request: Http.ClientRequest, options: Http.RequestOptions): void
}

const POOL = "origin"

/**
 * Node's agent, for one origin and one TLS setting. For every request the stock one copies all the options and builds a
 * pool's name from them, which is a tenth of a small call's cost. An open connection needs neither.
 */
export const originAgent = (Agent: typeof Http.Agent, settings: Http.AgentOptions): Http.Agent => {
  class OriginAgent extends (Agent as unknown as new (settings: Http.AgentOptions) => Pooling) {
    override getName() {
      return POOL
    }

    override addRequest(request: Http.ClientRequest, options: Http.RequestOptions) {
      const reuses = this.freeSockets[POOL]?.at(-1)?.destroyed === false
      const address = { host: options.host, port: options.port, servername: "" }
      super.addRequest(request, reuses ? address : options)
    }
  }
  const agent = new OriginAgent(settings)
  // Node's own has no prototype, which makes it slow to copy.
  agent.options = { ...agent.options }
  return agent
}
