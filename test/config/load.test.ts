import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { clearFallbacks } from "../../src/config/edit.ts"
import { findHome } from "../../src/config/home.ts"
import { chainOf, keysOf, makeHome, namesOf, settingsOf, snapshotOf, wireOf } from "./home.ts"

it.each([
  "# old Mac\rmodel:\r  default: m\r  base_url: https://x.example/v1\r  key_env: K\r",
  "model:\nprovider: custom\ndefault: m\nbase_url: https://x.example/v1\nkey_env: K",
  "defaults: {a: 1}\ndefault: &d {b: 2}\nmodel: custom:box-(x:1):m\nproviders: {'Box (x:1)': {url: x.example/v1, key: $K}}",
  `model: "{'default': 'm', 'base_url': 'https://x.example/v1', 'key_env': 'K'}"`,
  "default_provider: box\ndefault_model: m\nproviders: {box: {base_url: $URL, key_env: K}}",
  "model: {default: m, base_url: None}\ncustom_providers: [{name: box, base_url: x.example/v1, key_env: K, models: 'l, m'}]",
  "model: {provider: custom, name: m, api_base: 'https://x.example/v1', apiKey: $K}",
  "\ufeffprovider: custom\r\nmodel: m\r\nbase_url: https://x.example/v1/chat/completions\r\napi_key_env: K\r\n",
  "b: &b {url: 'https://x.example/v1', key_env: K}\nproviders:\n  My Box: {<<: *b}\nmodel: {default: {provider: my-box, model: m}}"
])("understands %j", async (text) => {
  const { routes, warnings } = await chainOf(text, { K: "key", URL: "https://x.example/v1" })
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

it.each<[string, string | RegExp]>([
  ["XAI_API_KEY=a#b", "a#b"],
  ["XAI_API_KEY = a#b # work", "a#b"],
  ["XAI_API_KEY='a #b'", "a #b"],
  ["XAI_API_KEY=a # work", "a"],
  ["\tXAI_API_KEY=\u00a0a\u200b\u00a0", "a"],
  ["XAI_API_KEY=old\nXAI_API_KEY=new", "new"],
  ['XAI_API_KEY="marker\nOTHER="b"', /XAI_API_KEY \(.env\) begins or ends with a quote/],
  ["XAI_API_KEY=“marker”", /begins or ends with a quote/],
  ["XAI_API_KEY=your_xai_key_here", /has no credential/]
])("reads %j in .env as %s", async (text, expected) => {
  const snapshot = await snapshotOf({ home: makeHome({ "config.yaml": "model: xai:m", ".env": text }) })
  const [route] = Result.getOrThrow(snapshot.chain({ role: "main" })).routes
  if (typeof expected === "string") return expect(keysOf(route)).toEqual([expected])
  expect([keysOf(route), route.unusable]).toEqual([[], expect.stringMatching(expected)])
  expect(route.unusable).not.toContain("marker")
})

it.each([
  ["model: {provider: ollama, default: “m”}", /model.default .* is in curly quotes/],
  ["model: ollama:m\ncron: {model_provder: xai}", /cron.model_provder .* Did you mean model_provider/],
  ["model: ollama:m\nauxiliary: {provider: xai}", /auxiliary.provider .* under no task/],
  ["model: ollama:m\nfallback: {provider: xai, model: m}", /^fallback .* List them under fallback_providers.$/],
  ["model: ollama:m\nfallback: [xai:m]", /^fallback .* List them under fallback_providers.$/],
  ["model: {provider: ollama, default: m, fallbacks: [xai:m]}", /Did you mean fallback_providers/],
  ["model: ollama:m\nagent: {fallback_model: xai:m}", /Did you mean fallback_providers, at the top level/],
  ["model: ollama:m\nagent.api_max_retries: 1", /Write api_max_retries: indented under agent:/]
])("warns of %j", async (text, warning) => expect((await chainOf(text)).warnings.join()).toMatch(warning))

it("reads past a Latin-1 comment, and will not rewrite it", async () => {
  const bytes = Buffer.from("# café\nmodel: ollama:a\nfallback_providers: [vllm:b]\n", "latin1")
  const home = makeHome({ "config.yaml": bytes })
  expect(namesOf(Result.getOrThrow((await snapshotOf({ home })).chain({ role: "main" })))).toEqual([
    "ollama:a",
    "vllm:b"
  ])
  expect((await Effect.runPromise(Effect.flip(clearFallbacks(home)))).message).toMatch(/not UTF-8/)
  expect(readFileSync(join(home, "config.yaml"))).toEqual(bytes)
})

it("finds the home that is named, else ~/.locum, or ~/.hermes if only that exists", () => {
  const HOME = makeHome()
  const named = { HOME, LOCUM_HOME: "~/own", HERMES_HOME: "~/theirs" }
  const found = [findHome("~/flag", named), findHome(undefined, named), findHome("", { ...named, LOCUM_HOME: " " })]
  found.push(findHome(undefined, { HOME }))
  for (const folder of [".hermes", ".locum"]) {
    mkdirSync(join(HOME, folder))
    found.push(findHome(undefined, { HOME }))
  }
  expect(found).toEqual(["flag", "own", "theirs", ".locum", ".hermes", ".locum"].map((name) => join(HOME, name)))
})

it.each<[string | Buffer, RegExp]>([
  ["model:\n\tapi_key: marker", /line 2: a tab/],
  ["model: a\nmodel: marker", /line 2.*duplicate/],
  ["model:\n  api_key: *marker", /line 2/],
  ["model:\n\u00a0\u00a0provider: marker", /line 2: a non-breaking space/],
  ["model:\n  provider: a\n  default:\u00a0marker\n  api_key: b", /line 3: a non-breaking space/],
  [`# ${"marker".repeat(200_000)}`, /limit of 1 MB/],
  [`a: &a marker\nb: [${"*a, ".repeat(1001)}]`, /more than 1000 aliases/],
  [`a: &a [marker]\nb: &b [${"*a, ".repeat(50)}]\nc: [${"*b, ".repeat(50)}]`, /expand more than 1000 times/],
  [`a: ${"[".repeat(200)}marker${"]".repeat(200)}`, /more than 64 levels/],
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
