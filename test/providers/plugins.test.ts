import * as Effect from "effect/Effect"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { loadPlugins } from "../../src/providers/plugins.ts"

const write = (home: string, files: Record<string, string>): string => {
  for (const [name, text] of Object.entries(files)) {
    const file = join(home, "plugins", "model-providers", name)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, text)
  }
  return home
}

const homeWith = (files: Record<string, string>): string => {
  const home = mkdtempSync(join(tmpdir(), "locum-test-"))
  onTestFinished(() => rmSync(home, { recursive: true }))
  return write(home, files)
}

const load = (home: string) => Effect.runPromise(loadPlugins(home))

describe("user plugins", () => {
  it("are none, silently, in a home without them", async () => {
    expect(await load(homeWith({}))).toEqual({ profiles: [], warnings: [] })
    expect(await load(homeWith({ "README.md": "", "__pycache__/a.pyc": "" }))).toEqual({ profiles: [], warnings: [] })
  })

  it("load from YAML as editors save it, or from a module, named after their folder by default", async () => {
    const home = homeWith({
      "a/provider.yaml": "\uFEFFbase_url: https://a.example.com/v1\r\nquirks:\r\n  efforts:\r\n    low: { n: 1 }\r\n",
      "a/__init__.py": "",
      "b/index.mjs": "export default { name: 'bee', env_vars: ['BEE_KEY'] }",
      "c/provider.yaml": "# Blank means unset\rname:\rbase_url: ''\rlocal: true\r"
    })
    expect(await load(home)).toEqual({
      profiles: [
        { name: "a", base_url: "https://a.example.com/v1", quirks: { efforts: { low: { n: 1 } } } },
        { name: "bee", env_vars: ["BEE_KEY"] },
        { name: "c", local: true }
      ],
      warnings: []
    })
  })

  it("are read afresh after an edit", async () => {
    const home = homeWith({ "a/index.mjs": "export default { default_model: 'one' }" })
    await load(home)
    write(home, { "a/index.mjs": "export default { default_model: 'another' }" })
    expect((await load(home)).profiles).toEqual([{ name: "a", default_model: "another" }])
  })

  it.each([
    ["__init__.py", "", /Python/],
    ["provider.yaml", "name: a\napi_key: sk-marker: x\n", /line 2/],
    ["provider.yaml", "", /mapping/],
    ["provider.yaml", "api_key: sk-marker", /api_key/],
    ["provider.yaml", "env_vars: [sk-marker]", /environment variable.*env_vars/],
    ["provider.yaml", "api_mode: chat", /chat_completions.*api_mode/],
    ["provider.yaml", "base_url: a.example.com", /URL.*base_url/],
    ["provider.yaml", "hosts: ['*.com']", /wildcard.*hosts/],
    ["provider.yaml", 'headers: { a: "sk-marker\\r\\nb: c" }', /headers/],
    ["provider.yaml", "headers: { 'a b': c }", /headers/],
    ["provider.yaml", "rules: [{ model: '(' }]", /regular expression.*rules/],
    ["provider.yaml", "quirks: { efforts: { hihg: {} } }", /hihg/],
    ["provider.yaml", "#".repeat(2_000_000), /1 MB/],
    ["index.mjs", "throw new Error('no luck')", /no luck/],
    ["index.mjs", "export const name = 'a'", /default export/]
  ])("skip broken plugin %# (%s) with its file and the cause, and keep the rest", async (file, text, cause) => {
    const home = homeWith({ [`bad/${file}`]: text, "good/provider.yaml": "local: true" })
    const { profiles, warnings } = await load(home)
    expect(profiles).toEqual([{ name: "good", local: true }])
    expect(warnings).toEqual([expect.stringMatching(cause)])
    expect(warnings[0]).toContain(join("bad", file))
    expect(warnings[0]).not.toMatch(/sk-marker|\n/)
  })
})
