import { describe, expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import type { LocumConfig } from "../../src/config/schema.ts"
import type { Selector } from "../../src/resolve/route.ts"
import { chainOf, keysOf, namesOf, snapshotOf, wireOf } from "../config/home.ts"

const env = {
  OPENAI_API_KEY: "openai",
  OPENROUTER_API_KEY: "router",
  ANTHROPIC_API_KEY: "claude",
  DEEPSEEK_API_KEY: "deep"
}
const proxy = "https://proxy.example/v1"
const task: Selector = { role: "task", task: "title_generation" }

describe("where a key may go", () => {
  it.each<[object, object, Array<string>]>([
    [{ provider: "custom", base_url: proxy }, {}, []],
    [{ provider: "custom", base_url: proxy, key_env: "OPENAI_API_KEY" }, {}, ["openai"]],
    [{ provider: "custom", base_url: proxy }, { OPENAI_BASE_URL: proxy }, ["openai"]],
    [{ provider: "custom", base_url: "localhost:8080/v1" }, {}, ["openai"]],
    [{ provider: "custom", base_url: proxy, api_mode: "anthropic" }, {}, []],
    [{ provider: "custom", base_url: "https://OpenRouter.AI/api/v1" }, {}, ["router"]],
    [{ provider: "custom", base_url: "https://openrouter.ai.example.com/openrouter.ai" }, {}, []],
    [{ provider: "openrouter", base_url: proxy }, {}, []],
    [{ provider: "openrouter" }, { OPENROUTER_BASE_URL: proxy }, []],
    [{ provider: "deepseek", base_url: proxy }, {}, ["deep"]],
    [{ provider: "deepseek" }, { DEEPSEEK_API_KEY_2: " two\n", DEEPSEEK_API_KEY_4: "four" }, ["deep", "two"]],
    [{ provider: "deepseek", api_key: "${UNSET}" }, {}, []],
    [{ provider: "ollama" }, {}, []]
  ])("%j with %j gets %j", async (model, more, keys) =>
    expect(keysOf((await chainOf({ model: { default: "m", ...model } }, { ...env, ...more })).routes[0])).toEqual(keys)
  )

  it("sets aside another vendor's leftover URL and protocol", async () => {
    const chain = await chainOf(
      { model: { provider: "anthropic", base_url: "https://api.deepseek.com/v1", api_mode: "openai" } },
      env
    )
    expect(wireOf(chain.routes[0])).toBe("https://api.anthropic.com anthropic_messages claude")
    expect(chain.warnings.join()).toMatch(/api\.deepseek\.com.*set aside/)
  })

  it("keeps a URL's secrets out of the route, and its query in", async () => {
    const [route] = (
      await chainOf({ model: { default: "m", base_url: "https://u:marker@x.example/v1/?api-version=1&key=marker" } })
    ).routes
    expect([route.baseUrl, route.endpoint]).toEqual(["https://x.example/v1?api-version=1", "https://x.example/v1"])
  })
})

it("gives an entry the same URL, protocol and key in every role, and no key to a foreign host", async () => {
  const providers = { relay: { base_url: "https://relay.example/anthropic", api_key: "relay" } }
  const model = { provider: "xai", default: "parent", api_key: "parent" }
  for (const provider of ["custom", "relay", "claude", "openai", "openrouter", "vllm"])
    for (const base_url of [undefined, proxy])
      for (const api_key of [undefined, "own"]) {
        if (provider === "custom" && base_url === undefined) continue
        const entry = { provider, model: "m", base_url, api_key }
        const route = async (config: LocumConfig, selector: Selector, index = 0) =>
          Result.getOrThrow(
            (await snapshotOf({ config: { providers, model, ...config }, env })).chain(selector)
          ).routes.slice(index, index + 1)
        const routes = [
          ...(await route({ fallback_providers: [entry] }, { role: "main" }, 1)),
          ...(await route({ auxiliary: { title_generation: entry } }, task)),
          ...(await route({ delegation: entry }, { role: "delegate" })),
          ...(base_url && provider !== "custom"
            ? []
            : await route({ model: { provider, default: "m", base_url, api_key } }, { role: "main" })),
          ...(base_url || api_key
            ? []
            : await route({ cron: { model_provider: provider, model: "m" } }, { role: "cron" }))
        ]
        expect(new Set(routes.map(wireOf)).size).toBe(1)
        if (base_url) expect([...new Set(routes.flatMap(keysOf))]).toEqual(api_key ? [api_key] : [])
      }
})

describe("chains", () => {
  const main = { model: "deepseek:a", fallback_providers: ["anthropic:b"] }
  const aux = (title_generation: object) => ({ ...main, auxiliary: { title_generation } })
  it.each<[string, object, Selector, Array<string>]>([
    ["an auto task", aux({ fallback_chain: ["openai:c"] }), task, ["deepseek:a", "openai:c", "anthropic:b"]],
    [
      "an auto task with nothing chosen",
      { model: "m", fallback_providers: ["anthropic:b"] },
      task,
      ["openrouter:m", "anthropic:b"]
    ],
    [
      "an explicit task",
      aux({ provider: "xai", model: "x", fallback_chain: ["openai:c"] }),
      task,
      ["xai:x", "openai:c", "deepseek:a"]
    ],
    ["a task on main", aux({ provider: "main" }), task, ["deepseek:a"]],
    ["a sub-agent", main, { role: "delegate" }, ["deepseek:a", "anthropic:b"]],
    ["a pinned sub-agent", { ...main, delegation: { model: "d" } }, { role: "delegate" }, ["deepseek:d"]],
    [
      "a sub-agent with no fallbacks",
      { ...main, delegation: { fallback_providers: [] } },
      { role: "delegate" },
      ["deepseek:a"]
    ],
    [
      "a cron job",
      { ...main, cron: { provider: "chronos", model: "n" } },
      { role: "cron" },
      ["deepseek:n", "anthropic:b"]
    ],
    ["a pinned cron job", main, { role: "cron", pin: { model: "p" } }, ["deepseek:p"]],
    ["a switched model", main, { role: "main", pin: { provider: "openai", model: "s" } }, ["openai:s", "anthropic:b"]],
    [
      "repeats",
      { ...main, fallback_model: ["claude:b", "deepseek:a", "openrouter:q/c:free"] },
      { role: "main" },
      ["deepseek:a", "anthropic:b", "openrouter:q/c:free"]
    ]
  ])("%s", async (_, config, selector, names) => expect(namesOf(await chainOf(config, env, selector))).toEqual(names))

  it("discovers providers only when nothing is chosen or declared", async () => {
    const { routes, policy } = await chainOf({}, env, task)
    expect([policy.type, ...routes.map(({ provider }) => provider)]).toEqual([
      "discovery",
      "openrouter",
      "anthropic",
      "deepseek",
      "openai"
    ])
  })

  it("says what detection acted on, and never acts on a general token", async () => {
    expect((await chainOf({}, env)).detectedFrom).toBe("OPENROUTER_API_KEY")
    const beside = await chainOf({}, { CLAUDE_CODE_OAUTH_TOKEN: "login", ANTHROPIC_API_KEY: "key" })
    expect(keysOf(beside.routes[0])).toEqual(["key"])
    await expect(chainOf({}, { GITHUB_TOKEN: "gho_x", HF_TOKEN: "hf_x" })).rejects.toThrow(/no API key/)
    await expect(chainOf("model:\n  provider: antropic", env)).rejects.toThrow(/config.yaml:2.*Did you mean anthropic/)
  })
})
