import { describe, expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import type { Selector } from "../../src/resolve/route.ts"
import { chainOf, keysOf, makeHome, namesOf, snapshotOf, wireOf } from "../config/home.ts"

const env = {
  OPENAI_API_KEY: "openai",
  OPENROUTER_API_KEY: "router",
  ANTHROPIC_API_KEY: "claude",
  DEEPSEEK_API_KEY: "deep"
}
const main = { model: "deepseek:a", fallback_providers: ["anthropic:b"] }
const task: Selector = { role: "task", task: "title_generation" }
const vision: Selector = { role: "task", task: "vision" }

describe("the main chain", () => {
  it("is the main model, the list and then the old key, without repeats", async () => {
    const chain = await chainOf({ ...main, fallback_model: ["claude:b", "deepseek:a", "openrouter:q/c:free"] }, env)
    expect(namesOf(chain)).toEqual(["deepseek:a", "anthropic:b", "openrouter:q/c:free"])
  })

  it("credits the provider to the config when the caller passes only a model", async () => {
    const { routes } = await chainOf("model: {provider: deepseek}", env, { role: "main", pin: { model: "x" } })
    expect(routes[0].why).toMatchObject({ provider: "model.provider (config.yaml:1)", model: "the caller's model" })
  })

  it("keeps its fallbacks when the model is switched", async () => {
    const chain = await chainOf(main, env, { role: "main", pin: { provider: "openai", model: "s" } })
    expect(namesOf(chain)).toEqual(["openai:s", "anthropic:b"])
  })
})

describe("detection", () => {
  it.each<[object, string]>([
    [{ ...env, OPENAI_BASE_URL: "http://box.lan/v1" }, "OPENAI_BASE_URL"],
    [env, "OPENROUTER_API_KEY"],
    [{ ...env, OPENROUTER_API_KEY: "<paste it here>" }, "ANTHROPIC_API_KEY"],
    [{ DEEPSEEK_API_KEY: "k", GEMINI_API_KEY: "k", OPENAI_API_KEY: "k" }, "OPENAI_API_KEY"],
    [{ DEEPSEEK_API_KEY: "k", GEMINI_API_KEY: "k" }, "GEMINI_API_KEY"],
    [{ XAI_API_KEY: "k", DEEPSEEK_API_KEY: "k" }, "DEEPSEEK_API_KEY"]
  ])("among %j acts on %s", async (keys, name) => expect((await chainOf({}, { ...keys })).detectedFrom).toBe(name))

  it.each<Selector>([{ role: "main" }, task])(
    "never adopts a general token or another's login: %j",
    async (selector) => {
      const others = { CLAUDE_CODE_OAUTH_TOKEN: "login", GITHUB_TOKEN: "gho_x", AWS_ACCESS_KEY_ID: "id" }
      expect((await chainOf({}, { ...others, ANTHROPIC_API_KEY: "key" }, selector)).routes.map(keysOf)).toEqual([
        ["key"]
      ])
      await expect(chainOf({}, others, selector)).rejects.toThrow(/no API key/)
    }
  )

  it("does not choose Hugging Face for HF_TOKEN", () =>
    expect(chainOf({}, { HF_TOKEN: "hf_x" })).rejects.toThrow(/no API key/))

  it.each([
    ["model:\n  provider: antropic", /config.yaml:2.*Did you mean anthropic/],
    ["model: {provider: antropic, base_url: 'https://x.example'}", /Did you mean anthropic/],
    ["model: {provider: sglang, base_url: 'https://openrouter.ai/api/v1'}", /no provider named "sglang"/],
    ["model: olama:qwen3", /Did you mean ollama/],
    ["model: {provider: custom, default: m}", /custom needs a base_url/],
    ["model: {provider: custom}\nproviders: {lab: http://lab/v1}", /as in custom:lab/],
    [
      "model: {provider: lab}\ncustom_provider: []",
      /no provider named "lab".*\nWarning: .*Did you mean custom_providers/
    ],
    ["model: {provider: main}", /cannot be main/]
  ])("does not stand in for %j", (text, error) => expect(chainOf(text, env)).rejects.toThrow(error))

  it.each([
    "model: ollama/qwen3",
    "model:\n  provider:ollama\n  default:qwen3",
    "model:\n  - provider: ollama\n    default: qwen3",
    "model:\n  provder: ollama\n  default: qwen3",
    "model:\n  bse_url: http://localhost:1/v1\n  default: qwen3",
    "model.provider: ollama\nmodel.default: qwen3",
    "model: {provider: '${GONE}', default: qwen3}"
  ])("bills nobody for %j", async (text) => {
    for (const selector of [{ role: "main" } as const, task])
      expect((await chainOf(text, env, selector)).routes.flatMap(keysOf)).toEqual([])
  })

  it("passes over a URL that has no key only where the provider is auto", async () => {
    const base_url = "https://openrouter.ai/api/v1"
    const keys = { ANTHROPIC_API_KEY: "claude" }
    const auto = await chainOf({ model: { provider: "auto", base_url } }, keys)
    expect([auto.detectedFrom, ...auto.warnings]).toEqual(["ANTHROPIC_API_KEY", expect.stringContaining("set aside")])
    expect((await chainOf({ model: { base_url } }, keys)).routes.map(wireOf)).toEqual([`${base_url} chat_completions`])
  })
})

describe("an auxiliary task", () => {
  const aux = (title_generation: object) => ({ ...main, auxiliary: { title_generation } })
  it.each<[string, object, string]>([
    ["on auto", aux({ fallback_chain: ["openai:c"] }), "auto deepseek:a openai:c anthropic:b"],
    ["on auto with a model", aux({ model: "small" }), "auto deepseek:small anthropic:b"],
    ["on auto, with no chain", { model: "deepseek:a" }, "auto deepseek:a"],
    ["on auto, with the main model unusable", { model: "xai:a" }, "auto xai:a"],
    ["with only a main chain", { ...main, model: "m" }, "auto openrouter:m anthropic:b"],
    [
      "with only its own chain",
      { model: "m", auxiliary: { title_generation: { fallback_chain: ["openai:c"] } } },
      "auto openrouter:m openai:c"
    ],
    [
      "that names its provider",
      aux({ provider: "xai", model: "x", fallback_chain: [{ provider: "openai" }] }),
      "explicit xai:x openai:gpt-5.4-mini deepseek:a"
    ],
    ["that names a URL", aux({ base_url: "http://box.lan/v1" }), "explicit custom:a deepseek:a"],
    [
      "whose providers have no model of their own",
      { ...aux({ provider: "lab", fallback_chain: [{ provider: "vllm" }] }), providers: { lab: "http://lab/v1" } },
      "explicit lab:a vllm:a deepseek:a"
    ],
    ["on main", aux({ provider: "main" }), "explicit deepseek:a"]
  ])("%s", async (_, config, expected) => {
    const chain = await chainOf(config, env, task)
    expect([chain.policy.type, ...namesOf(chain)].join(" ")).toBe(expected)
  })

  it("reads the old compression keys", async () => {
    const config = { ...main, compression: { summary_provider: "openai", summary_model: "s" } }
    expect(namesOf(await chainOf(config, env, { role: "task", task: "compression" }))).toEqual([
      "openai:s",
      "deepseek:a"
    ])
  })

  it("gives each route its own timeout, else the task's", async () => {
    const config = aux({ timeout: 9, fallback_chain: [{ provider: "openai", timeout: 4 }] })
    expect((await chainOf(config, env, task)).routes.map(({ timeouts }) => timeouts.task)).toEqual([9, 4, 9])
  })

  const more = ["GLM_API_KEY", "KIMI_API_KEY", "MINIMAX_API_KEY", "XIAOMI_API_KEY", "HF_TOKEN"]
  const everyKey = {
    ...env,
    ...Object.fromEntries(more.map((name) => [name, name])),
    OPENAI_BASE_URL: "http://box.lan/v1"
  }
  it.each<[string, Selector, object, string]>([
    [
      "text",
      task,
      {},
      "openrouter nous custom openai-codex zai kimi-coding minimax xiaomi huggingface anthropic deepseek openai"
    ],
    ["vision", vision, {}, "openrouter nous openai-codex anthropic custom"],
    ["vision, where the main model sees", vision, { vision: true }, "custom openrouter nous openai-codex anthropic"]
  ])("with nothing chosen or declared, discovers providers for %s", async (_, selector, model, order) => {
    const saved = [{ access_token: "saved", source: "manual" }]
    const home = makeHome({
      "config.yaml": JSON.stringify({ model: { default: "m", ...model } }),
      "auth.json": JSON.stringify({ credential_pool: { nous: saved, "openai-codex": saved } })
    })
    const { policy, routes } = Result.getOrThrow((await snapshotOf({ home, env: everyKey })).chain(selector))
    expect([policy.type, routes.map(({ provider }) => provider).join(" ")]).toEqual(["discovery", order])
  })
})

describe("sub-agents and cron jobs", () => {
  const delegate: Selector = { role: "delegate" }
  const cron: Selector = { role: "cron" }
  const own = { fallback_providers: ["openai:c"] }
  const baseUrl = "http://box.lan/v1"
  it.each<[Selector, object, string]>([
    [delegate, {}, "deepseek:a anthropic:b"],
    [{ ...delegate, parent: { role: "main", pin: { model: "openai:s" } } }, {}, "openai:s anthropic:b"],
    [{ ...delegate, parent: { role: "cron", pin: { model: "p" } } }, {}, "deepseek:p"],
    [delegate, { delegation: { reasoning_effort: "low" } }, "deepseek:a anthropic:b"],
    [delegate, { delegation: { provider: "xai", model: "d" } }, "xai:d"],
    [delegate, { delegation: { model: "d" } }, "deepseek:d"],
    [delegate, { delegation: { base_url: baseUrl } }, "custom:a"],
    [delegate, { delegation: own }, "deepseek:a openai:c"],
    [delegate, { delegation: { model: "d", ...own } }, "deepseek:d openai:c"],
    [delegate, { delegation: { fallback_providers: [] } }, "deepseek:a"],
    [cron, {}, "deepseek:a anthropic:b"],
    [cron, { cron: { provider: "chronos", model: "n" } }, "deepseek:n anthropic:b"],
    [cron, { cron: { model_provider: "xai", model: "n" } }, "xai:n anthropic:b"],
    [{ ...cron, pin: { provider: "openai", model: "p" } }, { cron: { model: "n" } }, "openai:p"],
    [{ ...cron, pin: { model: "p" } }, { cron: { model_provider: "xai" } }, "xai:p"],
    [{ ...cron, pin: { baseUrl } }, {}, "custom:a"]
  ])("%j with %j gets %s", async (selector, config, names) =>
    expect(namesOf(await chainOf({ ...main, ...config }, env, selector)).join(" ")).toBe(names)
  )
})
