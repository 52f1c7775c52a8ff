import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { setFlagsFromString } from "node:v8"
import type { Plugin } from "rolldown"
import { cacheFileOf, compileChunk } from "../src/cli/code-cache.ts"

/** Saves V8's bytecode beside each chunk of a CommonJS bundle. */
export const precompile: Plugin = {
  name: "precompile",
  writeBundle({ dir = "" }, bundle) {
    writeFileSync(join(dir, "package.json"), '{ "type": "commonjs" }\n')
    for (const chunk of Object.values(bundle)) {
      // Code from a cache cannot use `import()`, so such chunks are left to Node's own loader.
      if (chunk.type !== "chunk" || chunk.isEntry || /\bimport\(/.test(chunk.code)) continue
      const file = join(dir, chunk.fileName)
      // V8 would otherwise leave each function to be compiled when it is first called.
      setFlagsFromString("--no-lazy")
      const script = compileChunk(file)
      setFlagsFromString("--lazy")
      writeFileSync(cacheFileOf(file), script.createCachedData())
    }
  }
}
