import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { spawnSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { layerSettings, Settings } from "../../src/resolve/Settings.ts"
import { scratchHome } from "../support/rig.ts"

const root = fileURLToPath(new URL("../..", import.meta.url))
const docs = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"))
const pages = ["README.md", ...docs.map((name) => `docs/${name}`)].map((path) => ({
  path,
  text: readFileSync(join(root, path), "utf8")
}))

const blocksOf = (language: string) =>
  pages.flatMap(({ path, text }) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map(({ 1: code = "", index }) => ({
      place: `${path.replace("/", "-")}-line-${text.slice(0, index).split("\n").length}`,
      code
    }))
  )

it.live(
  "every TypeScript block compiles",
  () =>
    Effect.gen(function* () {
      const modules = blocksOf("ts").map(({ place, code }) => [`${place}.mts`, code])
      const tsconfig = JSON.stringify({ extends: join(root, "tsconfig.json"), include: ["*.mts"] })
      const folder = yield* scratchHome({ ...Object.fromEntries(modules), "tsconfig.json": tsconfig })
      symlinkSync(join(root, "node_modules"), join(folder, "node_modules"), "junction")
      const tsc = join(root, "node_modules/typescript/bin/tsc")
      const { status, stdout } = spawnSync(process.execPath, [tsc], { cwd: folder, encoding: "utf8" })
      expect([modules.length > 0, stdout, status]).toEqual([true, "", 0])
    }),
  120_000
)

it.live.each(blocksOf("yaml").filter(({ place }) => !place.includes("writing-a-provider")))(
  "the config at $place loads with no warning",
  ({ code }) =>
    Effect.gen(function* () {
      const home = yield* scratchHome({ "config.yaml": code })
      const env = Object.fromEntries([...code.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [name, "redis://127.0.0.1"]))
      const settings = layerSettings({ home, env, onProblem: Effect.die })
      const { warnings } = yield* Effect.provide(
        Effect.flatMap(Settings, ({ current }) => current),
        settings
      )
      expect(warnings).toEqual([])
    })
)

it("every link between pages leads somewhere, and the README lists every page", () => {
  const anchorsOf = (file: string) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)$/gm)].map(([, title = ""]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-")
    )
  const broken = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, target, anchor]) => {
      const file = target ? join(root, dirname(path), target) : join(root, path)
      return existsSync(file) && (anchor === undefined || anchorsOf(file).includes(anchor)) ? [] : `${path}: ${link}`
    })
  )
  expect(broken).toEqual([])
  expect(docs.filter((name) => !pages[0]?.text.includes(`(docs/${name})`))).toEqual([])
})
