import { describe, expect, it } from "@effect/vitest"
import { chainOf, keysOf, wireOf } from "../config/home.ts"

const env = {
  OPENAI_API_KEY: "openai",
  OPENROUTER_API_KEY: "router",
  ANTHROPIC_API_KEY: "claude",
  DEEPSEEK_API_KEY: "deep"
}
const proxy = "https://proxy.example/v1"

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
    [{ provider: "deepseek", api_key: "your-api-key-here" }, {}, ["deep"]],
    [{ provider: "custom", base_url: proxy, api_key: "dummy" }, {}, ["dummy"]],
    [{ provider: "ollama" }, {}, []],
    [{ provider: "deepseek", api_key: "os.environ/MINE" }, { MINE: "mine" }, ["mine"]],
    [{ provider: "deepseek", api_key: "DEEPSEEK_API_KEY" }, {}, []],
    [{ provider: "deepseek", auth_mode: "entra_id" }, {}, ["deep"]],
    [{ provider: "xai", base_url: "https://openrouter.ai/api/v1", key_env: "OPENROUTER_API_KEY" }, {}, []],
    [{ provider: "xai", base_url: "https://openrouter.ai/api/v1", api_key: "inline" }, {}, ["inline"]],
    [{ provider: "deepseek", base_url: "https://openrouter.ai/api/v1", api_key: "inline" }, {}, ["deep"]],
    [{ base_url: "https://api.minimaxi.com/v1" }, { MINIMAX_API_KEY: "global", MINIMAX_CN_API_KEY: "cn" }, ["cn"]],
    [{ provider: "my-proxy", base_url: proxy, api_key: "own" }, {}, ["own"]]
  ])("%j with %j gets %j", async (model, more, keys) =>
    expect(keysOf((await chainOf({ model: { default: "m", ...model } }, { ...env, ...more })).routes[0])).toEqual(keys)
  )

  it("lends a custom main model's key to its own URL and no other", async () => {
    const fallback_providers = [proxy, "https://proxy.example/other"].map((base_url) => ({
      provider: "custom",
      model: "b",
      base_url
    }))
    const { routes } = await chainOf({ model: { default: "a", base_url: proxy, api_key: "own" }, fallback_providers })
    expect(routes.map(keysOf)).toEqual([["own"], ["own"], []])
  })

  it("sets aside another vendor's leftover URL and protocol", async () => {
    const chain = await chainOf(
      { model: { provider: "anthropic", base_url: "https://api.deepseek.com/v1", api_mode: "openai" } },
      env
    )
    expect(wireOf(chain.routes[0])).toBe("https://api.anthropic.com anthropic_messages claude")
    expect(chain.warnings.join()).toMatch(/api\.deepseek\.com.*set aside/)
  })

  it.each([
    ["minimax", "https://api.minimaxi.com/anthropic", "MINIMAX_API_KEY"],
    ["kimi", "https://api.moonshot.cn/v1", "KIMI_API_KEY"],
    ["alibaba", "https://coding-intl.dashscope.aliyuncs.com/v1", "DASHSCOPE_API_KEY"]
  ])("keeps %s on its vendor's other host %s", async (provider, base_url, name) => {
    const { routes, warnings } = await chainOf({ model: { provider, base_url } }, { [name]: "key" })
    expect([routes[0].baseUrl, keysOf(routes[0]), warnings]).toEqual([base_url, ["key"], []])
  })

  it("keeps Google's token on Google's hosts", async () => {
    const [route] = (await chainOf({ model: { provider: "vertex", base_url: proxy } })).routes
    expect(route.credentials).toEqual([])
  })

  it("keeps a key under providers on the URL beside it", async () => {
    const [first, second] = ["https://first.openai.azure.com/openai/v1", "https://second.openai.azure.com/openai/v1"]
    for (const provider of ["azure-foundry", "custom"]) {
      const providers = { [provider]: { base_url: first, api_key: "first" } }
      const { routes } = await chainOf({ providers, model: { provider, default: "m", base_url: second } })
      expect(wireOf(routes[0])).toBe(`${second} chat_completions`)
    }
  })

  it("keeps a URL's secrets out of the route, and its query in", async () => {
    const [route] = (
      await chainOf({
        model: {
          default: "m",
          base_url: "https://u:marker@x.example/v1/?api-version=1&key=marker&x=a-marker-as-long-as-a-key"
        }
      })
    ).routes
    expect([route.baseUrl, route.endpoint]).toEqual(["https://x.example/v1?api-version=1", "https://x.example/v1"])
  })
})
