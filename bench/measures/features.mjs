// These have no target. Most are set beside Locum's plainest call of the same kind, to show what a feature adds.
import { burst, busy, large, small, withRoutes } from "./loads.mjs"
import { hasRedis, withRedis } from "./redis.mjs"
import { gatewayCpu, libraryCpu, pureCpu } from "./samplers.mjs"
import { inLibraries } from "./targets.mjs"

const beside = (versus, id, title, locum) => ({ id, title, versus, subjects: { locum } })

const protocols = {
  messages: ["anthropic_messages", "Anthropic Messages"],
  responses: ["codex_responses", "Responses"],
  gemini: ["gemini_native", "Gemini"],
  bedrock: ["bedrock_converse", "Bedrock Converse"]
}

const inProtocol = ([id, [apiMode, name]]) => {
  const sampler = (load) => libraryCpu("locum", withRoutes(load, { apiMode }))
  return [
    beside("small", `${id}-small`, `${name}: small call`, sampler(small)),
    beside("large", `${id}-large`, `${name}: 400 KB`, sampler(large(400, "ascii"))),
    beside("chunk", `${id}-chunk`, `${name}: chunk`, sampler(burst(2_000)))
  ]
}

const translated = (dialect, apiMode, name) => {
  const sampler = (load) => gatewayCpu("locum", { ...withRoutes(load, { apiMode }), dialect })
  const id = `translate-${dialect}`
  return [
    beside("gateway-small", `${id}-small`, `Gateway, ${name}: small request`, sampler(busy)),
    beside("gateway-large", `${id}-large`, `Gateway, ${name}: 400 KB`, sampler(large(400, "ascii"))),
    beside("gateway-chunk", `${id}-chunk`, `Gateway, ${name}: chunk`, sampler(burst(2_000)))
  ]
}

const structured = (name) => libraryCpu("locum-tools", { ...small, routes: { primary: name }, workload: { name } })

const configured = (routes) => libraryCpu("locum", withRoutes(small, routes))

const inSdk = (id, title, load) => ({
  id,
  title,
  subjects: { locum: libraryCpu("locum-sdk", load), openai: libraryCpu("openai", load) }
})

const classified = (id, title, name) => ({
  id,
  title,
  subjects: { locum: pureCpu("locum-classify", { workload: { name, kilobytes: 1_000 }, warmUp: 10, calls: 20 }) }
})

const paced = { ...burst(500), routes: { primary: "paced-500" }, warmUp: 8, calls: 4, concurrency: 4 }

export const features = [
  {
    id: "young",
    title: "A young process: small calls 1,000 to 2,000",
    subjects: inLibraries({ ...small, warmUp: 1_000, calls: 1_000 })
  },
  {
    id: "young-large",
    title: "A young process: 400 KB, not ASCII, calls 40 to 100",
    subjects: inLibraries({ ...large(400, "mixed"), smallFirst: 0 })
  },
  { id: "paced", title: "Chunks 1 ms apart, on four streams: chunk", subjects: inLibraries(paced) },
  ...Object.entries(protocols).flatMap(inProtocol),
  ...translated("chat", "anthropic_messages", "Chat client to Messages"),
  ...translated("messages", "chat_completions", "Messages client to Chat"),
  ...translated("responses", "chat_completions", "Responses client to Chat"),
  beside("small", "tools", "Ten tools offered, one called", structured("tool")),
  beside("small", "object", "`generateObject`", structured("object")),
  inSdk("sdk-small", "`locum/sdk`: small call", small),
  inSdk("sdk-chunk", "`locum/sdk`: chunk", burst(2_000)),
  beside("small", "pool", "A pool of 100 keys", configured({ keys: 100 })),
  beside("small", "chain", "A chain of 50 routes", configured({ chain: 50 })),
  { ...beside("small", "redis", "Health in Redis", withRedis), skip: !hasRedis() && "redis-server is not on PATH" },
  classified("classify-json", "Classifying 1 MB of JSON", "classifyJson"),
  classified("classify-html", "Classifying 1 MB of HTML", "classifyHtml")
]
