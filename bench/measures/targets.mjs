// `must` and `aim` bound Locum's figure as a share of the best other subject's, the floor apart. With `versus`, they
// bound it as a share of Locum's own figure in that other measure.
import { burst, busy, large, small } from "./loads.mjs"
import { forEach, gatewayCpu, gatewayLatency, libraryCpu } from "./samplers.mjs"
import { chatCommand, emptyNode, importCpu } from "./start-up.mjs"

const libraries = ["locum", "ai-fallback", "langchain", "floor"]
const gateways = ["locum", "portkey", "floor"]

export const inLibraries = (load) => forEach(libraries, (name) => libraryCpu(name, load))
const inGateways = (load) => forEach(gateways, (name) => gatewayCpu(name, load))

const benched = { ...small, routes: { primary: "throttled" }, workload: { name: "answer", from: "backup" } }

export const targets = [
  { id: "small", title: "CPU for a small call", must: 1 / 2, aim: 1 / 3, subjects: inLibraries(small) },
  {
    id: "benched",
    title: "The same while the primary is benched",
    versus: "small",
    must: 1.1,
    aim: 1,
    subjects: { locum: libraryCpu("locum", benched) }
  },
  {
    id: "large",
    title: "CPU for a 400 KB conversation",
    must: 3 / 4,
    aim: 1 / 2,
    subjects: inLibraries(large(400, "ascii"))
  },
  {
    id: "large-unicode",
    title: "CPU for 400 KB, not ASCII",
    must: 3 / 4,
    aim: 1 / 2,
    subjects: inLibraries(large(400, "mixed"))
  },
  { id: "chunk", title: "CPU per streamed chunk", must: 1 / 3, aim: 1 / 5, subjects: inLibraries(burst(2_000)) },
  {
    id: "import",
    title: "CPU to import and make one call",
    must: 1.25,
    aim: 1,
    subjects: forEach(libraries, importCpu)
  },
  { id: "gateway-small", title: "Gateway CPU per small request", must: 1 / 4, aim: 1 / 8, subjects: inGateways(busy) },
  {
    id: "gateway-latency",
    title: "Gateway added median latency",
    must: 1 / 3,
    aim: 1 / 5,
    subjects: forEach(gateways, (name) => gatewayLatency(name, { ...small, calls: 1_000 }))
  },
  { id: "gateway-chunk", title: "Gateway CPU per chunk", must: 1 / 2, aim: 1 / 4, subjects: inGateways(burst(2_000)) },
  {
    id: "gateway-large",
    title: "Gateway CPU for 400 KB",
    must: 1 / 2,
    aim: 1 / 4,
    subjects: inGateways(large(400, "ascii"))
  },
  {
    id: "gateway-large-unicode",
    title: "Gateway CPU for 400 KB, not ASCII",
    must: 1 / 2,
    aim: 1 / 4,
    subjects: inGateways(large(400, "mixed"))
  },
  {
    id: "cli",
    title: "`locum chat`, start to exit",
    must: 4,
    aim: 2.5,
    subjects: { locum: chatCommand, node: emptyNode }
  }
]
