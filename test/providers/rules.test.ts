import { describe, expect, it } from "vitest"
import type { ApiMode } from "../../src/core/api-mode.ts"
import type { Profile } from "../../src/providers/profile.ts"
import { makeRegistry } from "../../src/providers/registry.ts"
import { apiModeForModel, apiModeForUrl, traitsOf } from "../../src/providers/rules.ts"

const { find } = makeRegistry([])
const traits = (provider: string, model: string, mode: ApiMode = "chat_completions") =>
  traitsOf(find(provider), model, mode)

describe("the protocol", () => {
  it.each([
    ["https://API.openai.com/v1", "codex_responses"],
    ["https://api.openai.com.example.com/v1", undefined],
    ["https://example.com/api.anthropic.com", undefined],
    ["https://example.com/apps/anthropic/v1/", "anthropic_messages"],
    ["https://api.kimi.com/coding/v1", "anthropic_messages"],
    ["https://generativelanguage.googleapis.com/v1beta", "gemini_native"],
    ["https://generativelanguage.googleapis.com/v1beta/openai/", "chat_completions"],
    ["https://mine.openai.azure.com/openai/deployments/gpt-5?api-version=2025-01-01", "chat_completions"],
    ["https://bedrock-runtime.eu-west-1.amazonaws.com", "bedrock_converse"],
    ["https://bedrock-runtime.eu-west-1.amazonaws.com/openai/v1", "chat_completions"]
  ])("of %s is %s", (url, mode) => expect(apiModeForUrl(new URL(url))).toBe(mode))

  it.each([
    ["copilot", "gpt-5.4", "codex_responses"],
    ["copilot", "openai/gpt-5.4", "codex_responses"],
    ["copilot", "gpt-5-mini", undefined],
    ["copilot", "gpt-4.1", undefined],
    ["nous", "anthropic/claude-sonnet-5", "anthropic_messages"],
    ["opencode-go", "MiniMax-M3", "anthropic_messages"],
    ["azure-foundry", "o3-mini", "codex_responses"],
    ["openrouter", "anthropic/claude-sonnet-5", undefined]
  ])("at %s for %s is %s", (provider, model, mode) =>
    expect(apiModeForModel(find(provider) ?? expect.fail(provider), model)).toBe(mode)
  )
})

describe("traits", () => {
  it.each([
    ["zai", "z-ai/", "glm-5.2"],
    ["zai", "ZAI/", "glm-5.2"],
    ["deepseek", "deepseek/", "deepseek-v4-pro"]
  ])("at %s are the same with the prefix %s, which is not sent", (provider, prefix, model) =>
    expect(traits(provider, prefix + model)).toEqual({ ...traits(provider, model), strip_model_prefix: prefix })
  )

  it("come from the family, then the quirks, then the rules that fit, each replaced whole", () => {
    const profile: Profile = {
      name: "mine",
      quirks: { vision: false, efforts: { low: { a: 1 } } },
      rules: [
        { model: "SONNET", quirks: { efforts: { high: { b: 2 } } } },
        { model: "opus", quirks: { tools: false } },
        { on: "chat_completions", quirks: { tools: false } }
      ]
    }
    const family = traitsOf(undefined, "claude-sonnet-4-6", "anthropic_messages")
    expect(family.max_output_tokens).toBeGreaterThan(0)
    expect(traitsOf(profile, "claude-sonnet-4-6", "anthropic_messages")).toEqual({
      ...family,
      vision: false,
      efforts: { high: { b: 2 } }
    })
  })

  it("pad reasoning only for the services that demand it", () => {
    const padded = (provider: string) => traits(provider, "deepseek-v4-pro").reasoning_replay === "padded"
    expect(["deepseek", "kimi-coding", "groq", "cerebras", "mistral"].filter(padded)).toEqual([
      "deepseek",
      "kimi-coding"
    ])
  })

  it("give Claude its effort and cache markers through OpenRouter, and no other model", () => {
    for (const model of ["anthropic/claude-sonnet-4.6", "anthropic/claude-4.7-opus", "anthropic/claude-fable-5"]) {
      expect(traits("openrouter", model)).toMatchObject({ cache_markers: true, efforts: { max: { verbosity: "max" } } })
    }
    expect(traits("openrouter", "anthropic/claude-haiku-4.5").efforts?.high).toEqual({ reasoning: { effort: "high" } })
    expect(traits("openrouter", "openai/gpt-5.4").cache_markers).toBeUndefined()
    expect(traits("openrouter", "openai/gpt-5.4").effort_with_tools).toBeUndefined()
  })

  it("spell Gemini's thinking for the wire in use, and never for Gemma", () => {
    expect(traits("gemini", "gemini-3.6-flash").efforts?.low).toMatchObject({
      extra_body: { google: { thinking_config: { thinking_level: "low" } } }
    })
    expect(traits("gemini", "gemini-3.6-flash", "gemini_native").efforts?.low).not.toHaveProperty("extra_body")
    expect(traits("gemini", "gemma-4-31b").efforts?.low).toBeUndefined()
  })
})
