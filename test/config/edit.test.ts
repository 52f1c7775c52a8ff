import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { parse } from "yaml"
import { addFallback, clearFallbacks, declareEndpoint, removeFallback, setMainModel } from "../../src/config/edit.ts"
import { chainOf, keysOf, makeHome, namesOf } from "./home.ts"

type Edit = (home: string) => Effect.Effect<unknown, Error>

const edited = async (text: string | undefined, edit: Edit) => {
  const home = makeHome(text === undefined ? {} : { "config.yaml": text })
  await Effect.runPromise(edit(home))
  return readFileSync(join(home, "config.yaml"), "utf8")
}
const add: Edit = (home) => addFallback(home, { provider: "xai", model: "a/b:free" })
const setModel =
  (ofEndpoint: boolean): Edit =>
  (home) =>
    setMainModel(home, { provider: "zai", model: "4.7" }, { ofEndpoint, ofModel: true })
const setMain = setModel(true)
const declare: Edit = (home) => declareEndpoint(home, "lab", { baseUrl: "http://lab/v1" })
const second: Edit = (home) => removeFallback(home, 1)
const added = "  - provider: xai\n    model: a/b:free\n"
const kept = "# notes\nterminal:   {backend: docker}   # odd spacing\ntoken: ${SECRET}\n"

describe.each([
  ["LF", (text: string) => text],
  ["CR", (text: string) => text.replaceAll("\n", "\r")],
  ["CRLF and a byte-order mark", (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`]
])("an edit changes only the lines meant, with %s", (_, saved) => {
  it.each<[string, Edit, string, string]>([
    ["a first fallback", add, kept, `${kept}fallback_providers:\n${added}`],
    ["a file with no last newline", add, "a: 1\nb: 2", `a: 1\nb: 2\nfallback_providers:\n${added}`],
    ["an empty list", add, `fallback_providers: [] # none\n${kept}`, `fallback_providers: # none\n${added}${kept}`],
    ["a blank list", add, `fallback_providers:\n${kept}`, `fallback_providers:\n${added}${kept}`],
    [
      "a list that is not indented",
      add,
      `fallback_providers:\n- zai:g # one\n\n${kept}`,
      `fallback_providers:\n- zai:g # one\n- provider: xai\n  model: a/b:free\n\n${kept}`
    ],
    [
      "the old key, moved with its comments and references",
      add,
      `fallback_model:\n    provider: zai # why\n    model: g\n    api_key: \${K}\n${kept}`,
      `${kept}fallback_providers:\n  - provider: zai # why\n    model: g\n    api_key: \${K}\n${added}`
    ],
    [
      "one entry removed",
      second,
      `fallback_providers:\n  - zai:g\n  -\n    provider: a\n    model: b\n  # last\n${added}${kept}`,
      `fallback_providers:\n  - zai:g\n  # last\n${added}${kept}`
    ],
    [
      "a cleared chain",
      clearFallbacks,
      `fallback_providers:\n${added}fallback_model: zai:g\n${kept}`,
      `fallback_providers: []\n${kept}`
    ],
    [
      "another provider, without the last one's URL, protocol and key",
      setMain,
      `model:\n  provider: deepseek   # cheap\n  api_base: https://x.example\n  name: 'old'\n  api_mode: responses\n  apiKey: \${K}\n  max_tokens: 9\n${kept}`,
      `model:\n  provider: zai   # cheap\n  name: "4.7"\n  max_tokens: 9\n${kept}`
    ],
    [
      "another provider, with the only copy of a key left as a comment",
      setMain,
      `model:\n  provider: xai\n  api_key:\n    - one\n    - two\n  default: old\n${kept}`,
      `model:\n  provider: zai\n  # api_key:\n    # - one\n    # - two\n  default: "4.7"\n${kept}`
    ],
    [
      "a key between braces, kept above them",
      setMain,
      `${kept}model: {provider: xai, api_key: sk-1, default: old} # mine\n`,
      `${kept}# api_key: sk-1\nmodel: {provider: "zai", default: "4.7"} # mine\n`
    ],
    [
      "braces over several lines, with their comments",
      setMain,
      `model: {\n  provider: xai, # a, b\n  api_key: [one, # work\n    two], # mine\n  base_url: http://x,\n  default: old, # c\n  key_cmd: "pass\n\n    show"\n  }\n`,
      `# api_key: [one, # work\n#     two]\n# key_cmd: "pass\n\n#     show"\nmodel: {\n  provider: "zai", # a, b\n  # mine\n  default: "4.7", # c\n  }\n`
    ],
    [
      "a whole file of JSON",
      setMain,
      `{\n\t"model": {\n\t\t"provider": "xai",\n\t\t"default": "old",\n\t\t"apiKey": "sk-1"\n\t}\n}`,
      `# "apiKey": "sk-1"\n{\n\t"model": {\n\t\t"provider": "zai",\n\t\t"default": "4.7"\n\t}\n}`
    ],
    [
      "the flat layout between braces",
      setMain,
      `--- {api_key: sk-1, provider: xai, model: old}\n`,
      `# api_key: sk-1\n--- {provider: "zai", model: "4.7"}\n`
    ],
    [
      "a key in a map under default",
      setMain,
      `model:\n  default: {provider: xai, model: old, api_key: sk-1}\n`,
      `model:\n  # api_key: sk-1\n  default: {provider: "zai", model: "4.7"}\n`
    ],
    [
      "the same endpoint, with the key in a map under default still in use",
      setModel(false),
      `model:\n  default:\n    provider: zai\n    model: old\n    api_key: sk-1\n`,
      `model:\n  default:\n    provider: zai\n    model: "4.7"\n    api_key: sk-1\n`
    ],
    [
      "a new endpoint",
      declare,
      `providers:\n  old: http://old/v1 # mine\n${kept}`,
      `providers:\n  old: http://old/v1 # mine\n  lab:\n    base_url: http://lab/v1\n${kept}`
    ],
    [
      "the same endpoint, with its URL kept",
      setModel(false),
      `model:\n  provider: glm\n  base_url: https://open.bigmodel.cn/v4\n${kept}`,
      `model:\n  provider: zai\n  base_url: https://open.bigmodel.cn/v4\n  default: "4.7"\n${kept}`
    ],
    [
      "a model that was one string",
      setMain,
      `model: old # mine\n${kept}`,
      `model: # mine\n  provider: zai\n  default: "4.7"\n${kept}`
    ],
    [
      "the flat layout",
      setMain,
      `provider: x\nmodel: y\nbase_url: https://x.example\n${kept}`,
      `provider: zai\nmodel: "4.7"\n${kept}`
    ]
  ])("%s", async (_, edit, before, after) => expect(await edited(saved(before), edit)).toBe(saved(after)))
})

it.each([
  ['{"model": {"provider": "zai", "default": "m"}, "fallback_model": {"provider": "groq", "model": "g"}}'],
  ['model: zai:m\nfallback_providers: \'[{"provider": "groq", "model": "g"}]\'\n'],
  ["model: zai:m\nfallback_providers: [groq:g]\n"],
  ["model: zai:m\nfallback_providers: groq:g, zai:m\n"],
  ["model:\n  provider: zai\n  default: m\n  fallback_providers:\n    - groq:g\n"],
  ["spare: &spare [groq:g]\nmodel: zai:m\nfallback_providers: *spare\n"]
])("adds to and removes from a chain written as %j", async (text) => {
  const longer = await edited(text, add)
  expect(namesOf(await chainOf(longer))).toEqual(["zai:m", "groq:g", "xai:a/b:free"])
  expect(namesOf(await chainOf(await edited(longer, (home) => removeFallback(home, 0))))).toEqual([
    "zai:m",
    "xai:a/b:free"
  ])
})

it.each([
  "model: {provider: xai, api_key: &mine SECRET,}",
  "model: {provider, api_key: SECRET}",
  "model: {provider: xai, api_key: SECRET\n  , default: old}",
  "model: {provider: xai, key_cmd: 'echo\n  SECRET: }'}",
  "notes: |+\n  text\n\nmodel:\n  {api_key: SECRET}",
  "{a: 'one\n two', model: {model: {provider: xai, key: SECRET}}}",
  "base: &base {api_key: shared}\nmodel: {<<: *base, provider: xai, api_key: SECRET}",
  "model: {provider: xai, api_key: ['${K}', SECRET]}",
  "model:\n  api_key: ${K:-SECRET}",
  "model:\n  extra_headers:\n    x-team: ${TEAM}\n    authorization: Bearer SECRET",
  "model: {provider: custom, base_url: 'https://example.com/v1?key=SECRET'}",
  "model:\n  key_cmd: $HOME/bin/key SECRET",
  "model:\n  key_cmd: |\n    echo \\\n    \tSECRET\n  provider: xai",
  "model:\n  - provider: xai\n    api_key: SECRET",
  "model:\n  default:\n    - provider: xai\n      api_key: SECRET",
  "model:\n  provider: {name: xai, api_key: SECRET}\n  default: old",
  "model:\n  provider: xai\n  name: {model: old, api_key: SECRET}",
  "{model: [{provider: xai, api_key: SECRET}],}"
])("another provider leaves the key of %j as a comment", async (before) => {
  const text = await edited(before, setMain)
  expect(text).toMatch(/^ *#.*SECRET/m)
  expect(JSON.stringify(parse(text))).not.toContain("SECRET")
  const [main] = (await chainOf(text, { ZAI_API_KEY: "new" })).routes
  expect([main.provider, main.model, ...keysOf(main)]).toEqual(["zai", "4.7", "new"])
})

it("writes a first config into an empty home", async () =>
  expect(await edited(undefined, setMain)).toBe('model:\n  provider: zai\n  default: "4.7"\n'))

it.each(["model: *base", "model:\n  <<: *base"])("leaves a shared block alone under %j", async (model) => {
  const base = "base: &base\n  provider: custom\n  base_url: https://x.example/v1\n"
  const text = await edited(`${base}${model}\n`, setMain)
  expect(text.startsWith(base)).toBe(true)
  expect((await chainOf(text)).routes[0].baseUrl).toContain("z.ai")
})

it("loses none of several edits made at once", async () => {
  const models = ["a", "b", "c", "d"]
  const text = await edited("model: zai:m\n", (home) =>
    Effect.forEach(models, (model) => addFallback(home, { provider: "xai", model }), { concurrency: "unbounded" })
  )
  expect((await chainOf(text)).routes).toHaveLength(5)
})

it.each<[string, string, Edit, RegExp]>([
  ["a file that does not parse", "model:\n\tprovider: x\n", add, /line 2/],
  ["a block that another section shares", "model: &m\n  provider: x\ncron: *m\n", setMain, /by hand/],
  [
    "a key that a fallback shares, under an anchor whose name is used twice",
    "k: &k other\nmodel:\n  api_key: &k sk-1\n  fallback_providers: [{provider: xai, model: b, api_key: *k}]\n",
    setMain,
    /by hand/
  ],
  [
    "a key that another section shares",
    "model: {provider: x, api_key: &k sk-1}\ncron: {api_key: *k}\n",
    setMain,
    /by hand/
  ],
  ["an entry that is not there", kept, second, /no fallback 2/],
  [
    "a password",
    kept,
    (home) => addFallback(home, { provider: "custom", model: "m", baseUrl: "https://u:pw@x.example" }),
    /no secret/
  ],
  ["endpoints that are written as a list", "providers: [{name: a, url: b}]\n", declare, /by hand/]
])("writes nothing for %s", async (_, text, edit, message) => {
  const expectRefusal: Edit = (home) =>
    Effect.map(Effect.flip(edit(home)), (error) => expect(error.message).toMatch(message)).pipe(Effect.orDie)
  expect(await edited(text, expectRefusal)).toBe(text)
})
