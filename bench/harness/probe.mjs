// Preloaded into the processes that the bench starts. It keeps them on loopback, and answers the bench over IPC.
import { writeFileSync, writeSync } from "node:fs"
import { Server, Socket } from "node:net"

const LOOPBACK = "127.0.0.1"

// Portkey listens on every interface and has no option for that.
const port = new Promise((resolve) => {
  const { listen } = Server.prototype
  Server.prototype.listen = function (...given) {
    this.once("listening", () => resolve(this.address().port))
    const callback = given.find((argument) => typeof argument === "function")
    return listen.call(this, { port: 0, host: LOOPBACK, backlog: 4_096 }, callback)
  }
})

// Every HTTP client, fetch included, comes through here. Exiting is the one refusal that telemetry cannot swallow.
const connections = new Map()
const { connect } = Socket.prototype
Socket.prototype.connect = function (...given) {
  const { host, port } = given.flat()[0]
  if (host !== LOOPBACK) {
    writeSync(2, `Stopped for trying to connect to ${host}, which is not ${LOOPBACK}.\n`)
    process.exit(1)
  }
  connections.set(Number(port), (connections.get(Number(port)) ?? 0) + 1)
  return connect.apply(this, given)
}

export const cpuMicros = () => {
  const { user, system } = process.cpuUsage()
  return user + system
}

let profiler

const methods = {
  port: () => port,
  cpuMicros,
  connectionsTo: (port) => connections.get(port) ?? 0,
  residentBytes: () => process.memoryUsage.rss(),
  liveBytes: () => {
    globalThis.gc()
    globalThis.gc()
    const { heapUsed, external } = process.memoryUsage()
    return heapUsed + external
  },
  startProfile: async () => {
    profiler = new (await import("node:inspector/promises")).Session()
    profiler.connect()
    await profiler.post("Profiler.enable")
    await profiler.post("Profiler.setSamplingInterval", { interval: 200 })
    await profiler.post("Profiler.start")
  },
  saveProfile: async (file) => writeFileSync(file, JSON.stringify((await profiler.post("Profiler.stop")).profile))
}

/** Adds to what the bench can ask of this process. */
export const offer = (more) => {
  Object.assign(methods, more)
  process.send("offered")
}

process.on("disconnect", () => process.exit())
process.on("message", async ({ id, method, argument }) => {
  try {
    process.send({ id, value: await methods[method](argument) })
  } catch (error) {
    process.send({ id, error: String(error?.stack ?? error) })
  }
})
process.send("probed")
