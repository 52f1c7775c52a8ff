import { fileURLToPath } from "node:url"
import { defineConfig } from "rolldown"
import manifest from "./package.json" with { type: "json" }
import { licences } from "./scripts/licences.ts"
import { precompile } from "./scripts/precompile.ts"

const packages = (names: ReadonlyArray<string>) => new RegExp(`^(${names.join("|")})(/|$)`)
const optional = Object.keys(manifest.peerDependenciesMeta)

/** The lock library's own choices would patch `fs` and take over the application's signals. */
const resolve = {
  alias: { "graceful-fs": "node:fs", "signal-exit": fileURLToPath(new URL("scripts/on-exit.cjs", import.meta.url)) }
}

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
    output: { dir: "dist", cleanDir: true, chunkFileNames: "chunks/[name].js" }
  },
  {
    // Effect is bundled in: loading it module by module would be most of the CLI's run time.
    input: { locum: "src/cli/main.ts" },
    platform: "node",
    resolve,
    external: packages([...optional, "@agentclientprotocol/sdk"]),
    transform: { define: { "import.meta": "{}" } },
    plugins: [precompile, licences],
    // CommonJS, because Node 20 can load only that from bytecode. The hash keeps a chunk and its bytecode together.
    output: { dir: "dist/cli", format: "cjs", chunkFileNames: "[name]-[hash].js", minify: true }
  }
])
