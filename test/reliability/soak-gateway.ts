// A gateway on the config in its argument. It prints its URL, then what it holds for each line of its input.
import * as Effect from "effect/Effect"
import * as Metric from "effect/Metric"
import * as Schedule from "effect/Schedule"
import { readdirSync } from "node:fs"
import { createInterface } from "node:readline"
import { serve } from "../../src/gateway/serve.ts"
import { layerRuntime } from "../../src/runtime/layer.ts"

const [config = "", token] = process.argv.slice(2)

let fibers = 0
let fibersStarted = 0
const countFibers = {
  recordFiberStart: () => {
    fibers++
    fibersStarted++
  },
  recordFiberEnd: () => void fibers--
}

const reportUntilTheInputEnds = async () => {
  for await (const _ of createInterface(process.stdin)) {
    const count = (type: string) => process.getActiveResourcesInfo().filter((name) => name === type).length
    const files = readdirSync("/dev/fd").length
    console.log(
      JSON.stringify({ fibers, fibersStarted, timers: count("Timeout"), sockets: count("TCPSocketWrap"), files })
    )
  }
}

// Short benches keep the sick upstreams under load.
const brief = Schedule.spaced("20 millis")

await Effect.gen(function* () {
  const { url } = yield* serve({ port: 0, log: () => {} })
  console.log(url)
  yield* Effect.promise(reportUntilTheInputEnds)
}).pipe(
  Effect.scoped,
  Effect.provide(
    layerRuntime({
      config: JSON.parse(config),
      env: { LOCUM_GATEWAY_KEY: token },
      cooldowns: { standard: brief, transient: brief },
      onEvent: () => Effect.void
    })
  ),
  Effect.provideService(Metric.FiberRuntimeMetrics, countFibers),
  Effect.runPromise
)
