// Faults that people have reported against other runtimes, seen from end to end.
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { describeEvent, Locum } from "locum"
import { makeFake, Step } from "locum/testing"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { join } from "node:path"
import { ask, call, failure, rig, scratchHome } from "../support/rig.ts"

/** Locum on a home with these files. `said` gathers its notices. */
const inHome = Effect.fnUntraced(function* (config: object, env: Record<string, string> = {}, dotEnv = "") {
  const home = yield* scratchHome({ "config.yaml": JSON.stringify(config), ".env": dotEnv })
  const said: Array<string> = []
  const layer = Locum.layer({ home, env, onEvent: (event) => Effect.sync(() => void said.push(describeEvent(event))) })
  return { home, said, run: <A, E>(work: Effect.Effect<A, E, Locum.Services>) => Effect.provide(work, layer) }
})

describe("keys", () => {
  it.effect("another vendor's Messages endpoint sees only its own key, before and after a 401", () =>
    Effect.gen(function* () {
      const names = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"]
      const { ask, a } = yield* rig(
        { a: [Step.fail("auth"), "from a"] },
        {
          a: { api_mode: "anthropic_messages", api_key: ["first-key", "second-key"] },
          env: Object.fromEntries(names.map((name) => [name, "sk-ant-decoy"]))
        }
      )
      expect(yield* ask).toBe("from a")
      expect(a.requests.map(({ key }) => key)).toEqual(["first-key", "second-key"])
      expect(JSON.stringify(a.requests)).not.toContain("decoy")
    })
  )

  it.live("the key in .env beats a stale export, and the attempt says which was used", () =>
    Effect.gen(function* () {
      const fake = yield* makeFake(({ key }) => `with ${key}`)
      const model = { ...fake.entry(), api_key: undefined, key_env: "MY_KEY" }
      const reply = yield* (yield* inHome({ model }, { MY_KEY: "stale-key" }, "MY_KEY=fresh-key")).run(call)
      expect(reply.text).toBe("with fresh-key")
      expect(Locum.answeredBy(reply)?.attempts[0]?.credential).toContain("MY_KEY (.env")
    })
  )

  it.live.each([
    ["the config", "$GONE", ""],
    [".env", "${MY_KEY}", "MY_KEY=${GONE}"]
  ] as const)("an unset variable in %s is named, and no other key takes its place", ([, api_key, dotEnv]) =>
    Effect.gen(function* () {
      const fake = yield* makeFake("Hello")
      const { run } = yield* inHome({ model: { ...fake.entry(), api_key } }, { OPENAI_API_KEY: "other-key" }, dotEnv)
      expect([(yield* run(failure)).message, fake.count]).toEqual([expect.stringContaining("GONE"), 0])
    })
  )

  it.effect("the way a key begins does not move a call off its URL", () =>
    Effect.gen(function* () {
      const fake = yield* makeFake("Hello")
      for (const [provider, api_key] of [
        ["gemini", "AQ.made-up-key"],
        ["kimi", "sk-kimi-made-up-key"],
        ["anthropic", "sk-ant-oat01-made-up-key"]
      ] as const) {
        const model = { provider, default: "m", base_url: `${fake.url}/v1`, api_key }
        yield* (yield* rig({}, { config: { model, fallback_providers: [] } })).ask
        expect(fake.requests.at(-1)?.key).toBe(api_key)
      }
    })
  )

  const relayed = { message: "Provider returned error", code: 429, metadata: { raw: "rate-limited upstream" } }

  it.effect.each([
    ["an aggregator's upstream throttle", Step.raw({ status: 429, body: { error: relayed } })],
    ["a CDN's challenge", Step.raw({ status: 403, body: "<html><title>Just a moment...</title></html>" })],
    ["a 403 for a server error", Step.raw({ status: 403, body: { error: { type: "server_error", message: "Oops" } } })]
  ] as const)("%s leaves the key in use, and does not blame it", ([, step]) =>
    Effect.gen(function* () {
      const { within } = yield* rig(
        { a: ({ model }) => (model === "sibling" ? "from sibling" : step) },
        { config: { fallback_providers: ["a:sibling"] } }
      )
      const reply = yield* within(call)
      expect(reply.text).toBe("from sibling")
      expect(Locum.answeredBy(reply)?.attempts[0]?.detail).not.toMatch(/<|key/i)
    })
  )
})

describe("billing", () => {
  it.live("the saved provider beats the shell, and one that is detected names its variable", () =>
    Effect.gen(function* () {
      const [saved, found] = [yield* makeFake("from saved"), yield* makeFake("from found")]
      const env = { DEEPSEEK_API_KEY: "found-key", DEEPSEEK_BASE_URL: `${found.url}/v1` }
      const chosen = yield* inHome({ model: saved.entry() }, { ...env, LOCUM_PROVIDER: "deepseek" })
      expect([yield* chosen.run(ask), found.count]).toEqual(["from saved", 0])
      const empty = yield* inHome({}, env)
      expect([yield* empty.run(ask), empty.said]).toEqual(["from found", [expect.stringContaining("DEEPSEEK_API_KEY")]])
    })
  )

  it.live("the fallback is never saved as the user's choice", () =>
    Effect.gen(function* () {
      const [primary, backup] = [yield* makeFake(Step.fail("capacity")), yield* makeFake("from the backup")]
      const config = { model: primary.entry(), fallback_providers: [backup.entry()] }
      const { run, home } = yield* inHome(config)
      expect(yield* run(ask)).toBe("from the backup")
      expect(readFileSync(join(home, "config.yaml"), "utf8")).toBe(JSON.stringify(config))
    })
  )

  it.effect("a cost is what the provider reported, and otherwise unknown rather than zero", () =>
    Effect.gen(function* () {
      const choices = [{ message: { role: "assistant", content: "Hello" }, finish_reason: "stop" }]
      const priced = Step.raw({ body: { choices, usage: { prompt_tokens: 5, completion_tokens: 1, cost: 0.25 } } })
      const { within } = yield* rig({ a: [priced, "Hello"] })
      const cost = Effect.map(within(call), (reply) => Locum.answeredBy(reply)?.usage.cost)
      expect([yield* cost, yield* cost]).toEqual([0.25, undefined])
    })
  )
})

describe("the backup", () => {
  it.effect("gets its own model, cap, effort and extra fields, and none of the primary's", () =>
    Effect.gen(function* () {
      const { ask, a, b } = yield* rig(
        { a: Step.fail("capacity") },
        { a: { max_tokens: 9000, reasoning_effort: "high", extra_body: { seed: 7 } }, b: { max_tokens: 50 } }
      )
      yield* ask
      expect(a.requests[0]?.body).toMatchObject({ max_tokens: 9000, reasoning_effort: "high", seed: 7 })
      expect(b.requests[0]?.body).toEqual({ model: "model-b", max_tokens: 50, messages: expect.any(Array) })
    })
  )

  const chain = [{ provider: "b", model: "qwen3:8b" }]

  it.live.each([
    ["nested under model", { fallback_providers: chain }, {}],
    ["a JSON string", {}, { fallback_providers: JSON.stringify(chain) }],
    ["a string with a colon in its model", {}, { fallback_providers: ["b:qwen3:8b"] }]
  ] as const)("is used when its entry is %s", ([, inModel, atRoot]) =>
    Effect.gen(function* () {
      const [a, b] = [yield* makeFake(Step.fail("capacity")), yield* makeFake(({ model }) => `from ${model}`)]
      const providers = { b: { base_url: `${b.url}/v1`, api_key: "key-of-b" } }
      const { run } = yield* inHome({ model: { ...a.entry(), ...inModel }, providers, ...atRoot })
      expect(yield* run(ask)).toBe("from qwen3:8b")
    })
  )
})

it.live("two spellings of a setting that disagree get a warning, and an unrelated section none", () =>
  Effect.gen(function* () {
    const fake = yield* makeFake("Hello")
    const model = { ...fake.entry(), default: "one", model: "other" }
    const { run, said } = yield* inHome({ model, terminal: { backend: "docker" } })
    yield* run(ask)
    expect(said).toEqual([expect.stringMatching(/model\.model/)])
  })
)

it.live("a 429 whose body never ends is judged by its status and headers", () =>
  Effect.gen(function* () {
    const server = createServer((_, response) => response.writeHead(429, { "retry-after": "600" }).write("{"))
    yield* Effect.acquireRelease(
      Effect.promise(() => once(server.listen(0, "127.0.0.1"), "listening")),
      () => Effect.sync(() => server.close().closeAllConnections())
    )
    const base_url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`
    const { ask, events } = yield* rig({}, { a: { base_url }, live: true })
    expect(yield* ask).toBe("from b")
    expect(events).toMatchObject([{ _tag: "Switched", kind: "rate_limit", retryInSeconds: expect.closeTo(600, -2) }])
  })
)
