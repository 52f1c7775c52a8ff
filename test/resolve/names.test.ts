import { expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import type { Selector } from "../../src/resolve/route.ts"
import { snapshotOf, wireOf } from "../config/home.ts"

const snapshot = await snapshotOf({
  env: { DEEPSEEK_API_KEY: "deep" },
  config: {
    model: { provider: "deepseek", default: "a", aliases: { Fast: "groq/llama/small", box: "xai/beaten" } },
    fallback_providers: [{ provider: "custom", model: "b", base_url: "https://b.example/v1", api_key: "b" }],
    auxiliary: { vision: { provider: "gemini", model: "eye" } },
    providers: { lab: { base_url: "https://lab.example/v1", api_key: "lab", models: ["qwen3:8b"] } },
    model_aliases: { box: { provider: "custom", model: "c", base_url: "https://box.example/v1" } }
  }
})
const leaderOf = (selector: Selector) => Result.getOrThrow(snapshot.chain(selector)).routes[0]

it.each([
  ["other", { model: "other" }],
  ["anthropic/claude", { model: "anthropic/claude" }],
  ["mistral:7b", { model: "mistral:7b" }],
  [" openrouter:q/c:free ", { provider: "openrouter", model: "q/c:free" }],
  ["custom:lab:qwen3:32b", { provider: "custom:lab", model: "qwen3:32b" }],
  ["FAST", { provider: "groq", model: "llama/small" }],
  ["box", { provider: "custom", model: "c", declared: "box" }]
])("parses %j as %j", (text, pin) => expect(snapshot.parseModel(text)).toEqual(pin))

it("lists every declared route, the main chain's first", () =>
  expect(snapshot.declared().map(({ name }) => name)).toEqual([
    "deepseek:a",
    "custom:b",
    "gemini:eye",
    "lab:qwen3:8b",
    "fast",
    "box"
  ]))

it.each([
  ["custom:b", "https://b.example/v1 chat_completions b"],
  ["lab:qwen3:8b", "https://lab.example/v1 chat_completions lab"],
  ["box", "https://box.example/v1 chat_completions"]
])("reaches the declared %s with its own URL and key", (name, wire) => {
  const listed = snapshot.declared().find((route) => route.name === name) ?? expect.fail(name)
  const routes = [leaderOf(listed.selector), leaderOf({ role: "main", pin: snapshot.parseModel(name) })]
  expect(routes.map(wireOf)).toEqual([wire, wire])
})
