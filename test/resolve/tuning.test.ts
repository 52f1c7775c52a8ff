import { expect, it } from "@effect/vitest"
import * as Redacted from "effect/Redacted"
import { join } from "node:path"
import { chainOf, makeHome } from "../config/home.ts"

it("takes the entry's effort, else the model's override, else the agent's", async () => {
  const { routes } = await chainOf({
    model: { provider: "anthropic", default: "claude-opus-4-6", reasoning_effort: "max" },
    fallback_providers: ["openrouter:anthropic/claude-opus-4.6", "anthropic:other", "xai:m", "zai:m"],
    agent: { reasoning_effort: "low", reasoning_overrides: { "claude-opus-4-6": "high", m: false, "zai/m": "medium" } }
  })
  expect(routes.map(({ effort }) => effort)).toEqual(["max", "high", "low", "none", "medium"])
})

it("takes a setting from the entry, else its endpoint's model, else the endpoint", async () => {
  const { routes } = await chainOf({
    providers: { lab: { url: "http://box.lan/v1", timeout: 1, models: { a: { timeout: 2 }, b: { timeout: 2 } } } },
    model: { provider: "lab", default: "a", request_timeout_seconds: 3 },
    fallback_providers: [
      { provider: "lab", model: "b", api_key: "other" },
      { provider: "lab", model: "c", api_key: "other" }
    ]
  })
  expect(routes.map(({ timeouts }) => timeouts.request)).toEqual([3, 2, 1])
})

it("reads a provider's settings under its alias", async () => {
  const { routes } = await chainOf(
    { model: "gemini:m", providers: { google: { enabled: false } } },
    { GEMINI_API_KEY: "k" }
  )
  expect(routes[0].unusable).toMatch(/providers.google .* is disabled/)
})

it.each([
  [{}, []],
  [{ response_cache: true }, ["true"]],
  [{ response_cache: true, response_cache_ttl: 600 }, ["true", "600"]],
  [{ response_cache: true, response_cache_ttl: 86_401 }, ["true"]],
  [{ response_cache: false, response_cache_ttl: 600 }, ["false"]]
])("sends OpenRouter alone the cache headers for %j", async (openrouter, expected) => {
  const { routes } = await chainOf({ model: "openrouter:m", fallback_providers: ["nous:m"], openrouter })
  const sent = routes.map(({ headers }) =>
    ["x-openrouter-cache", "x-openrouter-cache-ttl"].flatMap((name) => Redacted.value(headers)[name] ?? [])
  )
  expect(sent).toEqual([expected, []])
})

it("puts each vendor's section in the bodies that take it, and in no others", async () => {
  const { routes } = await chainOf({
    model: "openrouter:openrouter/pareto-code",
    fallback_providers: ["openrouter:m", "bedrock:m", "deepseek:m"],
    provider_routing: { sort: "price", only: "anthropic", data_collection: "deny" },
    openrouter: { min_coding_score: 0.8 },
    bedrock: { guardrail: { guardrail_identifier: "g", guardrail_version: 1, trace: "enabled" } }
  })
  const provider = { sort: "price", only: ["anthropic"], data_collection: "deny" }
  expect(routes.map(({ traits }) => traits.extra_body)).toEqual([
    { provider, plugins: [{ id: "pareto-router", min_coding_score: 0.8 }] },
    { provider },
    { guardrailConfig: { guardrailIdentifier: "g", guardrailVersion: "1", trace: "enabled" } },
    undefined
  ])
})

it.each([
  [undefined, "aiplatform.googleapis.com"],
  ["europe-west4", "europe-west4-aiplatform.googleapis.com"],
  ["eu", "aiplatform.eu.rep.googleapis.com"]
])("reaches Vertex in the region %s at %s", async (region, host) => {
  const [route] = (await chainOf({ model: { provider: "vertex" }, vertex: { project_id: "p", region } })).routes
  expect(route.baseUrl).toBe(`https://${host}/v1beta1/projects/p/locations/${region ?? "global"}/endpoints/openapi`)
  expect(route.credentials).toMatchObject([{ type: "google" }])
})

it.each([
  [{}, "eu-west-1"],
  [{ AWS_PROFILE: "work" }, "ap-south-1"],
  [{ AWS_PROFILE: "work", AWS_REGION: "us-west-2" }, "us-west-2"],
  [{ AWS_PROFILE: "bare" }, "us-east-1"]
])("reaches Bedrock with %j in %s, and signs for it", async (env, region) => {
  const config = [
    "[default]\r\nregion = eu-west-1 # home",
    "[profile bare]\ns3 =\n  region = sa-east-1",
    "[sso-session bare]\nregion = ca-central-1",
    "[profile work]\nregion=ap-south-1"
  ].join("\n")
  const AWS_CONFIG_FILE = join(makeHome({ config }), "config")
  const [route] = (await chainOf({ model: { provider: "bedrock" } }, { ...env, AWS_CONFIG_FILE })).routes
  expect(route).toMatchObject({
    baseUrl: `https://bedrock-runtime.${region}.amazonaws.com`,
    credentials: [{ audience: region }]
  })
})
