import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { LocumConfig } from "../../src/config/schema.ts"
import { apiModes } from "../../src/core/api-mode.ts"
import { ownsHost } from "../../src/providers/hosts.ts"
import { makeRegistry } from "../../src/providers/registry.ts"
import type { Route, Selector } from "../../src/resolve/route.ts"
import { keysOf, settingsOf } from "../config/home.ts"

const registry = makeRegistry([])
const relay = "https://relay.example/anthropic"
/** Every provider's key is set, and each is its variable's name. */
const env = Object.fromEntries(
  ["OWN", ...registry.all.flatMap(({ env_vars = [] }) => env_vars)].map((name) => [name, name])
)
const shared: LocumConfig = {
  model: { provider: "custom", default: "parent", base_url: "https://parent.example/v1", api_key: "parent" },
  providers: { relay: { base_url: relay, api_key: "relay", extra_headers: { "x-team": "a" } } },
  vertex: { project_id: "p" }
}

const Entry = Schema.Struct({
  provider: Schema.Union([
    Schema.Literals(registry.all.flatMap(({ name, aliases = [] }) => [name, ...aliases])),
    Schema.Literals(["custom", "relay", "custom:relay", "OpenAI", "openrouter", "vllm"])
  ]),
  model: Schema.Literals(["m", "gpt-5.4", "claude-sonnet-4-6", "qwen3:8b"]),
  url: Schema.Literals([
    "none",
    "stock",
    relay,
    "http://127.0.0.1:9/v1",
    "https://api.deepseek.com/v1",
    "https://x.example"
  ]),
  api_mode: Schema.optionalKey(Schema.Literals(apiModes)),
  key: Schema.Literals(["none", "api_key", "key_env", "key_cmd"])
})

const routeOf = Effect.fnUntraced(function* (config: LocumConfig, selector: Selector, index = 0) {
  const snapshot = yield* (yield* settingsOf({ config: { ...shared, ...config }, env })).current
  return Result.getOrThrow(snapshot.chain(selector)).routes[index] ?? expect.fail("the route is missing")
})

const wire = (route: Route) => ({
  url: route.baseUrl,
  protocol: route.apiMode,
  credentials: route.credentials.map(({ id }) => id),
  headers: Redacted.value(route.headers),
  usable: route.unusable === undefined
})

it.effect.prop(
  "one entry gives the same URL, protocol and key in every role, apart from the rule for a foreign base_url",
  [Entry],
  Effect.fnUntraced(function* ([{ provider, model, url, api_mode, key }]) {
    const profile = registry.find(provider)
    const stock = profile?.url_variables === undefined ? profile?.base_url : undefined
    const given = url === "none" ? undefined : url === "stock" ? stock : url
    const base_url = given ?? (profile?.name === "custom" ? "https://x.example" : undefined)
    const fields = { provider, base_url, api_mode, ...(key !== "none" && { [key]: "OWN" }) }
    const entry = { ...fields, model }

    const task: Selector = { role: "task", task: "mcp" }
    const fallback = yield* routeOf({ fallback_providers: [entry] }, { role: "main" }, 1)
    const others = [
      yield* routeOf({ fallback_providers: [entry] }, { role: "cron" }, 1),
      yield* routeOf({ auxiliary: { mcp: entry } }, task),
      yield* routeOf({ auxiliary: { mcp: { fallback_chain: [entry] } } }, task, 1),
      yield* routeOf({ delegation: entry }, { role: "delegate" }),
      yield* routeOf({ delegation: { fallback_providers: [entry] } }, { role: "delegate" }, 1),
      yield* routeOf({ model_aliases: { job: entry }, cron: { model: "job" } }, { role: "cron" })
    ]
    for (const route of others) expect(wire(route)).toEqual(wire(fallback))
    expect(keysOf(fallback)).not.toContain("parent")

    const isOwn = (text: string) =>
      profile ? profile.name === "custom" || ownsHost(profile, new URL(text)) : text === relay
    if (base_url === undefined || isOwn(base_url)) {
      const main = yield* routeOf({ model: { ...fields, default: model } }, { role: "main" })
      return expect(wire(main)).toEqual(wire(fallback))
    }
    expect(fallback.baseUrl.startsWith(base_url)).toBe(true)
    const providersKeys = profile === undefined ? ["relay"] : profile.local ? [] : (profile.env_vars ?? [])
    expect(keysOf(fallback).filter((sent) => providersKeys.includes(sent))).toEqual([])
  }),
  { arbitrary: { seed: 1, runs: 300 } }
)
