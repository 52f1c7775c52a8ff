import { expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import type { Env } from "../../src/config/config.ts"
import { chainOf, keysOf, makeHome, snapshotOf } from "../config/home.ts"

const url = "https://relay.example/v1"

const routesWith = async (credential_pool: object, config: object, env: Env = {}) => {
  const home = makeHome({ "auth.json": JSON.stringify({ credential_pool }), "config.yaml": JSON.stringify(config) })
  return Result.getOrThrow((await snapshotOf({ home, env })).chain({ role: "main" })).routes
}
const saved = (access_token: string, more: object = {}) => ({ access_token, source: "manual", ...more })

it("pools a provider's variables and then its saved keys, each once", async () => {
  const xai = [saved("late", { priority: 1 }), saved("early"), saved("two")]
  const routes = await routesWith({ xai }, { model: "xai:m" }, { XAI_API_KEY: "one", XAI_API_KEY_2: "two" })
  expect(routes.map(keysOf)).toEqual([["one", "two", "early", "late"]])
})

it("sends a saved key only to its own endpoint", async () => {
  const routes = await routesWith(
    {
      xai: [saved("vendor")],
      custom: [saved("plain")],
      "custom:relay": [saved("named"), saved("moved", { base_url: "https://old.example" })]
    },
    {
      model: { provider: "custom", default: "m", base_url: "https://main.example/v1" },
      providers: { relay: { base_url: url } },
      fallback_providers: ["relay:m", { provider: "xai", model: "m", base_url: "https://other.example/v1" }]
    }
  )
  expect(routes.map(keysOf)).toEqual([["plain"], ["named"], []])
})

it("detects a saved key only where no variable is set", async () => {
  const pool = { openrouter: [saved("saved")] }
  expect((await routesWith(pool, {})).map(keysOf)).toEqual([["saved"]])
  expect((await routesWith(pool, {}, { XAI_API_KEY: "set" })).map(keysOf)).toEqual([["set"]])
})

it("pools a list under key_env, and names the variable that is not set", async () => {
  const model = { default: "m", base_url: url, key_env: ["A", "GONE", "B"] }
  const { routes, warnings } = await chainOf({ model }, { A: "a", A_2: "a2", B: "b" })
  expect([keysOf(routes[0]), warnings]).toEqual([["a", "a2", "b"], [expect.stringContaining("GONE")]])
})

it("takes a pool's strategy by its name, an alias or its endpoint's name", async () => {
  const { routes, warnings } = await chainOf({
    model: "xai:m",
    fallback_providers: ["anthropic:m", "relay:m", "openai:m"],
    providers: { relay: { base_url: url } },
    credential_pool_strategies: { xai: "round-robin", claude: "least_used", "custom:Relay": "random", openai: "best" }
  })
  expect(routes.map(({ strategy }) => strategy)).toEqual(["round_robin", "least_used", "random", "fill_first"])
  expect(warnings[0]).toMatch(/^credential_pool_strategies.openai .* is not valid/)
})

const custom_providers = ["work", "home"].map((name) => ({
  name,
  base_url: url,
  api_key: name,
  model: `${name}-model`
}))

it("keeps two accounts on one URL apart", async () => {
  const { routes } = await chainOf({ custom_providers, model: "home:m", fallback_providers: ["work:m"] })
  expect(routes.map(keysOf)).toEqual([["home"], ["work"]])
})

it.each([
  ["home-model", ["home"]],
  ["other", []]
])("tells two accounts on a bare URL apart by the model alone: %s", async (model, keys) => {
  const { routes } = await chainOf({ custom_providers, model: { provider: "custom", model, base_url: url } })
  expect(keysOf(routes[0])).toEqual(keys)
})

it("exchanges the keys of any profile that says so", async () => {
  const profiles = [{ name: "acme", base_url: url, env_vars: ["ACME_TOKEN"], key_exchange: "copilot" as const }]
  const config = { model: "acme:m", fallback_providers: ["copilot:m"] }
  const snapshot = await snapshotOf({ config, profiles, env: { ACME_TOKEN: "gho_a", GH_TOKEN: "gho_b" } })
  const { routes } = Result.getOrThrow(snapshot.chain({ role: "main" }))
  const exchanged = [{ type: "login", provider: "copilot" }]
  expect(routes.map(({ credentials }) => credentials)).toMatchObject([exchanged, exchanged])
})
