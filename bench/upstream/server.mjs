// The provider that every subject calls. A base URL is /<run>/<primary|backup>/<behaviour>[-<size>]/v1.
import { createServer } from "node:http"
import { offer } from "../harness/probe.mjs"
import { behaviours } from "./behaviours.mjs"
import { wireOf } from "./wires.mjs"

const tallies = new Map()
const writers = new Map()

const tallyOf = (run) => {
  if (!tallies.has(run)) tallies.set(run, { primary: 0, backup: 0, bytes: 0 })
  return tallies.get(run)
}

const writerOf = (path, stream) => {
  const key = `${path} ${stream}`
  if (!writers.has(key)) {
    const [role, behaviour] = path.split("/")
    const [name, size] = behaviour.split("-")
    writers.set(key, behaviours[name]({ wire: wireOf(path), role, size: Number(size), stream }))
  }
  return writers.get(key)
}

createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
  const [, run, path, role] = /^\/([^/]+)\/(([^/]+).*)$/.exec(request.url)
  const pieces = []
  request.on("data", (piece) => pieces.push(piece))
  request.on("end", () => {
    const body = Buffer.concat(pieces)
    const tally = tallyOf(run)
    tally[role]++
    tally.bytes += body.length
    writerOf(path, /stream/.test(path) || body.includes('"stream":true'))(response)
  })
}).listen()

offer({ tally: tallyOf })
