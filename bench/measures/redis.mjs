import { spawnSync } from "node:child_process"
import { once } from "node:events"
import { createServer } from "node:net"
import { start } from "../harness/processes.mjs"
import { small, withRoutes } from "./loads.mjs"
import { libraryCpu } from "./samplers.mjs"

export const hasRedis = () => spawnSync("redis-server", ["--version"]).status === 0

const freePort = async () => {
  const server = createServer().listen(0, "127.0.0.1")
  await once(server, "listening")
  const { port } = server.address()
  await once(server.close(), "close")
  return port
}

export const withRedis = async (context) => {
  const port = await freePort()
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", ""]
  const server = start("redis-server", args, ["ignore", "pipe", "ignore"])
  context.stage.defer(() => server.kill("SIGKILL"))
  await new Promise((resolve, reject) => {
    server.stdout.on("data", (log) => log.includes("Ready to accept") && resolve())
    server.on("close", () => reject(new Error("redis-server did not start")))
  })
  const settings = { state: { redis_url: `redis://127.0.0.1:${port}` } }
  return libraryCpu("locum", withRoutes(small, { settings }))(context)
}
