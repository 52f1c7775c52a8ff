import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import type { Plugin } from "rolldown"

/** Ships the licence of every package that a bundle holds. */
export const licences: Plugin = {
  name: "licences",
  generateBundle(_, bundle) {
    const modules = Object.values(bundle).flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : []))
    const folders = new Set(modules.flatMap((id) => id.match(/^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/)?.[0] ?? []))
    const notices = [...folders].sort().map((folder) => {
      const { name, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))
      const file = readdirSync(folder).find((found) => /^licen[cs]e/i.test(found))
      return `# ${name}\n\n${file ? readFileSync(join(folder, file), "utf8") : license}`
    })
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source: notices.join("\n\n") })
  }
}
