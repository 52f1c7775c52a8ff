import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { chainOf, keysOf, makeHome, namesOf, settingsOf, snapshotOf, wireOf } from "./home.ts"

it.each([
  "# old Mac\rmodel:\r  default: m\r  base_url: https://x.example/v1\r  key_env: K\r",
  "model: {provider: custom, name: m, api_base: 'https://x.example/v1', apiKey: $K}",
  "\ufeffprovider: custom\r\nmodel: m\r\nbase_url: https://x.example/v1/chat/completions\r\napi_key_env: K\r\n",
  "b: &b {url: 'https://x.example/v1', key_env: K}\nproviders:\n  My Box: {<<: *b}\nmodel: {default: {provider: my-box, model: m}}"
])("understands %j", async (text) => {
  const { routes, warnings } = await chainOf(text, { K: "key" })
  expect([routes[0].model, wireOf(routes[0]), warnings]).toEqual(["m", "https://x.example/v1 chat_completions key", []])
})

it("reports each entry and key that it cannot use, and reads quoted numbers", async () => {
  const chain = await chainOf(
    "model: {provider: ollama, default: 3.10, max_tokens: '9', bse_url: x}\nfallback_providers:\n  - provider: zai\n  - {provider: xai, model: m, api_key: '${GONE}'}"
  )
  expect([namesOf(chain), chain.routes[0].maxTokens]).toEqual([["ollama:3.10", "xai:m"], 9])
  expect(chain.warnings.join("\n")).toMatch(
    /Did you mean base_url[^]*config.yaml:3\) is ignored[^]*GONE, which is not set/
  )
})

it("prefers .env to the shell, and expands its references", async () => {
  const home = makeHome({ ".env": '\ufeffREAL="new"\r\nexport XAI_API_KEY=${REAL}\r\n' })
  const snapshot = await snapshotOf({ home, env: { XAI_API_KEY: "stale" } })
  expect(keysOf(Result.getOrThrow(snapshot.chain({ role: "main" })).routes[0])).toEqual(["new"])
})

it.each<[string | Buffer, RegExp]>([
  ["model:\n\tapi_key: marker", /line 2: a tab/],
  ["model: a\nmodel: marker", /line 2.*duplicate/],
  ["model:\n  api_key: *marker", /line 2/],
  [Buffer.from("\ufeffmodel: marker", "utf16le"), /UTF-16/]
])("names the cause of a broken file without quoting it (%#)", async (text, cause) => {
  const { message } = await Effect.runPromise(Effect.flip(settingsOf({ home: makeHome({ "config.yaml": text }) })))
  expect(message).toMatch(cause)
  expect(message).not.toContain("marker")
})

it("takes up edits, and keeps the last good config through a broken one", async () => {
  const home = makeHome({ "config.yaml": "model: ollama:a" })
  const problems: Array<string> = []
  const settings = await Effect.runPromise(
    settingsOf({ home, onProblem: (message) => Effect.sync(() => void problems.push(message)) })
  )
  const seen: Array<string> = []
  for (const text of ["model: [", "model: [", "", "model: ollama:bb"]) {
    writeFileSync(join(home, "config.yaml"), text)
    seen.push(...namesOf(Result.getOrThrow((await Effect.runPromise(settings.current)).chain({ role: "main" }))))
  }
  expect([seen, problems.length]).toEqual([["ollama:a", "ollama:a", "ollama:a", "ollama:bb"], 2])
})
