import { existsSync, readFileSync } from "node:fs"
import { Script } from "node:vm"

/** V8 takes bytecode only from its own version. */
export const cacheFileOf = (chunk: string): string => `${chunk}.${process.versions.v8}.cache`

export const compileChunk = (filename: string, cachedData?: Buffer): Script =>
  new Script(`(function (module, exports, require, __filename) {${readFileSync(filename, "utf8")}\n})`, {
    filename,
    cachedData
  })

/** Loads the bundle's chunks from the bytecode that the build left beside them. Compiling is half of start-up. */
export const useCodeCache = (): void => {
  const loadSource = require.extensions[".js"]
  require.extensions[".js"] = (module, filename) => {
    const cache = cacheFileOf(filename)
    if (!filename.startsWith(__dirname) || !existsSync(cache)) return loadSource(module, filename)
    const run = compileChunk(filename, readFileSync(cache)).runInThisContext()
    return run(module, module.exports, module.require.bind(module), filename)
  }
}
