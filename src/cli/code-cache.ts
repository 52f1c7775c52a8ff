import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { Script } from "node:vm"

/**
 * Loads the bundle's chunks from the bytecode that the build left beside them, as compiling is half of start-up. The
 * build gets it by running a command with `LOCUM_SAVE_BYTECODE` set, so it holds the functions that a run needs.
 */
export const useCodeCache = (): void => {
  const saves = process.env.LOCUM_SAVE_BYTECODE !== undefined
  const loadSource = require.extensions[".js"]
  require.extensions[".js"] = (module, filename) => {
    // V8 takes bytecode only from its own version.
    const cache = `${filename}.${process.versions.v8}.cache`
    if (!filename.startsWith(__dirname) || !(saves || existsSync(cache))) return loadSource(module, filename)
    const source = readFileSync(filename, "utf8")
    // A script cannot use `import()`.
    if (saves && /\bimport\(/.test(source)) return loadSource(module, filename)
    const script = new Script(`(function (module, exports, require, __filename) {${source}\n})`, {
      filename,
      cachedData: saves ? undefined : readFileSync(cache)
    })
    if (saves) process.on("exit", () => writeFileSync(cache, script.createCachedData()))
    return script.runInThisContext()(module, module.exports, module.require.bind(module), filename)
  }
}
