// The least that a gateway on node:http can do: it passes bytes through, and reads none of them.
import { Agent, createServer, request } from "node:http"

const { hostname, port, pathname } = new URL(`${process.argv[2]}/chat/completions`)
const agent = new Agent({ keepAlive: true })

createServer({ keepAliveTimeout: 120_000 }, (incoming, outgoing) => {
  const options = { hostname, port, path: pathname, method: "POST", headers: incoming.headers, agent }
  const forwarded = request(options, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)))
  incoming.pipe(forwarded)
}).listen()
