// Each figure is for the same amount of work as the one it is set beside, so linear growth is a ratio of 1. `must`
// leaves a fifth for noise.
import { burst, large } from "./loads.mjs"
import { gatewayCpu, libraryCpu } from "./samplers.mjs"

const tenTimes = (versus, title, locum) => ({
  id: `${versus}-10x`,
  title,
  versus,
  must: 1.2,
  aim: 1,
  subjects: { locum }
})

const toolArguments = (kilobytes) =>
  libraryCpu("locum-tools", {
    routes: { primary: `file-${kilobytes}` },
    workload: { name: "file", kilobytes },
    warmUp: 2_000 / kilobytes,
    calls: 4_000 / kilobytes,
    per: kilobytes / 100
  })

const huge = { ...large(40_000, "mixed"), warmUp: 2, calls: 4 }

export const scaling = [
  tenTimes("large-unicode", "A 4 MB conversation, per 400 KB", libraryCpu("locum", large(4_000, "mixed"))),
  tenTimes("chunk", "20,000 chunks, per chunk", libraryCpu("locum", burst(20_000))),
  { id: "arguments", title: "100 KB of streamed tool arguments", subjects: { locum: toolArguments(100) } },
  tenTimes("arguments", "1 MB of them, per 100 KB", toolArguments(1_000)),
  tenTimes("gateway-large-unicode", "Gateway: 4 MB, per 400 KB", gatewayCpu("locum", large(4_000, "mixed"))),
  {
    ...tenTimes("gateway-large-unicode-10x", "Gateway: 40 MB, per 400 KB", gatewayCpu("locum", huge)),
    id: "gateway-large-unicode-100x"
  },
  tenTimes("gateway-chunk", "Gateway: 20,000 chunks, per chunk", gatewayCpu("locum", burst(20_000)))
]
