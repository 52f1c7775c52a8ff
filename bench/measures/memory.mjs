import { busy } from "./loads.mjs"
import { forEach, loadedGateway, profiling } from "./samplers.mjs"

const MEGABYTE = 1_000_000

const openStreams =
  (name) =>
  async ({ stage }) => {
    const routes = stage.routes({ primary: "held" })
    const gateway = await stage.gateway(name, routes)
    const caller = await stage.caller()
    await caller.ask("holdStreams", { client: "floor", routes: gateway.through(routes), count: 2_000 })
    const bytes = await gateway.ask("residentBytes")
    await caller.stop()
    return bytes / MEGABYTE
  }

const growth = async (context) => {
  const { gateway, caller } = await loadedGateway(context.stage, "locum", busy)
  const liveAfter = async (calls) => {
    await caller.ask("repeat", { count: context.scaled(calls), concurrency: busy.concurrency })
    return gateway.ask("liveBytes")
  }
  const early = await liveAfter(20_000)
  return ((await profiling(context, gateway, () => liveAfter(180_000))) - early) / MEGABYTE
}

export const memory = [
  {
    id: "streams",
    title: "Resident with 2,000 open streams",
    limit: 400,
    subjects: forEach(["locum", "portkey", "floor"], openStreams)
  },
  { id: "growth", title: "Live memory gained from call 20,000 to call 200,000", limit: 2, subjects: { locum: growth } }
].map((measure) => ({ ...measure, unit: "MB" }))
