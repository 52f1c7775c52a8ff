import { type ChildProcessWithoutNullStreams, spawn, type SpawnOptionsWithoutStdio } from "node:child_process"
import { once } from "node:events"
import { chmodSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { build } from "rolldown"
import { onTestFinished } from "vitest"
import manifest from "../../package.json" with { type: "json" }

export interface Bundle {
  readonly file: string
  readonly remove: () => void
}

/** Bundles a TypeScript script into one file that any user can run on Node 20. The optional packages are left out. */
export const bundle = async (script: URL): Promise<Bundle> => {
  const folder = mkdtempSync(join(tmpdir(), "locum-child-"))
  chmodSync(folder, 0o755)
  const file = join(folder, "child.mjs")
  await build({
    input: fileURLToPath(script),
    platform: "node",
    external: Object.keys(manifest.peerDependenciesMeta),
    logLevel: "silent",
    output: { file, codeSplitting: false }
  })
  return { file, remove: () => rmSync(folder, { recursive: true }) }
}

export interface Child {
  readonly process: ChildProcessWithoutNullStreams
  /** The next line of its output. Rejects with its standard error if it ends first. */
  readonly line: () => Promise<string>
  readonly exited: Promise<{ readonly code: number | null; readonly stderr: string }>
}

/** Starts a bundle, and kills it when the test ends. `fileBlocks` is a limit on file size, in blocks of 512 bytes. */
export const startChild = (
  { file }: Pick<Bundle, "file">,
  args: ReadonlyArray<string>,
  { fileBlocks, ...options }: SpawnOptionsWithoutStdio & { readonly fileBlocks?: number } = {}
): Child => {
  const child =
    fileBlocks === undefined
      ? spawn(process.execPath, [file, ...args], options)
      : spawn("sh", ["-c", `ulimit -f ${fileBlocks} && exec "$@"`, "sh", process.execPath, file, ...args], options)
  const exited = Promise.all([once(child, "exit"), text(child.stderr)]).then(([, stderr]) => ({
    code: child.exitCode,
    stderr
  }))
  onTestFinished(async () => {
    child.kill("SIGKILL")
    await exited
  })
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()
  const line = async () => {
    const next = await lines.next()
    if (next.done) throw new Error(`The child ended early: ${(await exited).stderr}`)
    return next.value
  }
  return { process: child, line, exited }
}
