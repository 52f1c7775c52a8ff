import { createRequire } from "node:module"
import { dirname, join } from "node:path"
import { defineConfig } from "rolldown"
import manifest from "./package.json" with { type: "json" }
import { licences } from "./scripts/licences.ts"
import { precompile } from "./scripts/precompile.ts"

const packages = (names: ReadonlyArray<string>) => new RegExp(`^(${names.join("|")})(/|$)`)
const optional = Object.keys(manifest.peerDependenciesMeta)

const locate = createRequire(import.meta.url).resolve

const resolve = {
  alias: {
    // The lock library's own choices would patch `fs` and take over the application's signals.
    "graceful-fs": "node:fs",
    "signal-exit": locate("./scripts/on-exit.cjs"),
    // The same parser as ES modules, so that what is not used is left out.
    yaml: join(dirname(locate("yaml/package.json")), "browser/index.js")
  }
}

/** One character beyond Latin-1 would double the size of a source in memory, and the time to decode it. */
const asciiOnly = true

export default defineConfig([
  {
    input: {
      index: "src/index.ts",
      classify: "src/classify/index.ts",
      testing: "src/testing/index.ts",
      sdk: "src/sdk/index.ts"
    },
    platform: "node",
    resolve,
    external: packages([...Object.keys(manifest.dependencies), ...Object.keys(manifest.peerDependencies)]),
    plugins: [licences],
    output: {
      dir: "dist",
      cleanDir: true,
      chunkFileNames: "chunks/[name].js",
      comments: false,
      // Less to compile, while a stack trace still has function names and short lines.
      minify: { mangle: { toplevel: false, keepNames: true }, codegen: { asciiOnly, removeWhitespace: false } },
      sourcemap: true
    }
  },
  {
    // Effect is bundled in: loading it module by module would be most of the CLI's run time.
    input: { locum: "src/cli/main.ts" },
    platform: "node",
    resolve,
    external: packages([...optional, "@agentclientprotocol/sdk"]),
    // Effect's run loop finds its methods by constants, and V8 is quicker with a name than with a computed key.
    optimization: { inlineConst: { mode: "all", pass: 4 } },
    transform: { define: { "import.meta": "{}" } },
    plugins: [precompile, licences],
    // CommonJS, because Node 20 can load only that from bytecode. The hash keeps a chunk and its bytecode together.
    output: { dir: "dist/cli", format: "cjs", chunkFileNames: "[name]-[hash].js", minify: { codegen: { asciiOnly } } }
  }
])
