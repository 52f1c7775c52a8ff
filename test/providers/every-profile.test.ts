import { expect, it } from "@effect/vitest"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Prompt from "effect/ai/Prompt"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import geminiCli from "../../plugins/model-providers/google-gemini-cli/index.ts"
import { builtIn } from "../../plugins/model-providers/index.ts"
import { exampleUrl, usualApiMode } from "../../scripts/provider-table.ts"
import { Locum, type Profile } from "../../src/index.ts"
import { apiModeForModel } from "../../src/providers/rules.ts"
import { type Dialect, makeFake } from "../../src/testing/index.ts"

/** The nearest rules for a service that takes fields of its own. The rest are held to their protocol's strictest. */
const dialects: Record<string, Dialect> = {
  "ai-gateway": "openrouter",
  alibaba: "openrouter",
  "alibaba-coding-plan": "openrouter",
  cerebras: "groq",
  deepseek: "deepseek",
  groq: "groq",
  kilocode: "openrouter",
  "kimi-coding": "kimi",
  "kimi-coding-cn": "kimi",
  mistral: "mistral",
  nous: "openrouter",
  "opencode-go": "openrouter",
  openrouter: "openrouter",
  "qwen-oauth": "openrouter",
  vertex: "gemini",
  zai: "openrouter"
}

const toolkit = Toolkit.make(
  Tool.make("weather", { description: "Looks outside", parameters: Schema.Struct({ city: Schema.String }) })
)

/** A tool loop that another provider began. */
const id = "functions.weather:0|".padEnd(80, "x")
const prompt = Prompt.make([
  { role: "system", content: "Be brief." },
  { role: "user", content: "Paris?" },
  { role: "assistant", content: [{ type: "tool-call", id, name: "weather", params: { city: "Paris" } }] },
  { role: "tool", content: [{ type: "tool-result", id, name: "weather", result: "Sunny", isFailure: false }] },
  { role: "user", content: "So?" }
])

/** The profile at a loopback address with a plain key, under a name that no login or cloud chain answers to. */
const movedTo = (origin: string, profile: Profile): Profile => ({
  ...profile,
  name: "moved",
  aliases: [],
  api_mode: usualApiMode(profile),
  base_url: origin + (exampleUrl(profile)?.pathname ?? "/v1"),
  url_variables: undefined,
  auth: undefined,
  key_exchange: undefined,
  env_vars: ["MOVED_KEY"]
})

const modelsOf = (profile: Profile): ReadonlySet<string> => {
  const { default_model = "some-model", aux_model = default_model, fallback_models = [] } = profile
  return new Set([default_model, aux_model, ...fallback_models])
}

for (const profile of builtIn.filter((other) => other.api_mode !== "acp" && other !== geminiCli)) {
  it.live(`${profile.name} takes over a tool loop with each of its models`, () =>
    Effect.gen(function* () {
      const fake = yield* makeFake("Sunny", { dialect: dialects[profile.name] })
      for (const model of modelsOf(profile)) {
        for (const effort of [undefined, "none", "high", "ultra"] as const) {
          const config = { model: { provider: "moved", model }, agent: { reasoning_effort: effort } }
          const locum = Locum.layer({ config, env: { MOVED_KEY: fake.key } })
          const reply = yield* LanguageModel.generateText({ prompt, toolkit, disableToolCallResolution: true }).pipe(
            Effect.provide(Layer.provide(locum, Locum.provider(movedTo(fake.url, profile))))
          )
          expect(reply.text).toBe("Sunny")
          expect(fake.requests.at(-1)).toMatchObject({
            key: fake.key,
            protocol: apiModeForModel(profile, model) ?? usualApiMode(profile),
            headers: { "user-agent": expect.stringMatching(/^locum\//) }
          })
        }
      }
      expect(fake.requests.flatMap(({ rejection }) => rejection ?? [])).toEqual([])
    })
  )
}

for (const [model, stream] of [
  ["qwq-plus", true],
  ["qwen3-32b", true],
  ["qwen3.7-plus", false]
] as const) {
  it.live(`alibaba gives a whole answer from ${model} (streamed: ${stream})`, () =>
    Effect.gen(function* () {
      const fake = yield* makeFake("Sunny")
      const config = { model: { provider: "alibaba", model, base_url: `${fake.url}/v1` } }
      const reply = yield* LanguageModel.generateText({ prompt: "Paris?" }).pipe(
        Effect.provide(Locum.layer({ config, env: { DASHSCOPE_API_KEY: fake.key } }))
      )
      expect(reply.text).toBe("Sunny")
      expect(fake.requests.map(({ body }) => body.stream === true)).toEqual([stream])
    })
  )
}

it("google-gemini-cli wraps its request and unwraps the reply", async ({ onTestFinished }) => {
  const seen: Array<unknown> = []
  const response = { candidates: [{ content: { parts: [{ text: "Sunny" }] }, finishReason: "STOP" }] }
  const server = createServer(async (request, reply) => {
    seen.push({ path: request.url, authorization: request.headers.authorization, body: await json(request) })
    reply.setHeader("content-type", "application/json").end(JSON.stringify({ response }))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  const profile = movedTo(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, geminiCli)
  const config = { model: { provider: "moved", extra_body: { project: "mine" } } }
  const locum = Layer.provide(Locum.layer({ config, env: { MOVED_KEY: "token" } }), Locum.provider(profile))
  const reply = await Effect.runPromise(Effect.provide(LanguageModel.generateText({ prompt: "Paris?" }), locum))
  expect(reply.text).toBe("Sunny")
  expect(seen).toMatchObject([
    {
      path: "/v1internal:generateContent",
      authorization: "Bearer token",
      body: { project: "mine", model: geminiCli.default_model, request: { contents: [{ role: "user" }] } }
    }
  ])
})

it.live("copilot-acp answers through the agent that its variables name", () =>
  Effect.gen(function* () {
    const agent = fileURLToPath(new URL("../protocols/acp-agent.mjs", import.meta.url))
    const env = { LOCUM_COPILOT_ACP_COMMAND: process.execPath, LOCUM_COPILOT_ACP_ARGS: agent }
    const reply = yield* LanguageModel.generateText({ prompt }).pipe(
      Effect.provide(Locum.layer({ config: { model: { provider: "copilot-acp" } }, env }))
    )
    expect(reply.text).toBe("Hello")
  })
)
