import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { stripVTControlCharacters } from "node:util"
import { expect, onTestFinished, vi } from "vitest"
import { type FakeOptions, type Script, type StartedFake, startFake } from "../../src/testing/index.ts"

/** The built CLI, which `npm test` builds first. */
const bin: string = fileURLToPath(new URL("../../dist/cli/locum.js", import.meta.url))

/** util-linux's `script` gives a child a terminal. The BSD one takes other flags. */
export const hasPty: boolean = String(spawnSync("script", ["--version"]).stdout).includes("util-linux")

export interface Ran {
  readonly code: number | null
  readonly stdout: string
  readonly stderr: string
}

export interface Terminal {
  /** Waits for text that has not been waited for yet. */
  readonly see: (text: string) => Promise<void>
  /** Waits for the cue, then types. */
  readonly reply: (cue: string, keys: string) => Promise<void>
  /** All that was written, escape codes included. */
  readonly raw: () => string
  readonly code: Promise<number | null>
}

export interface Home {
  readonly dir: string
  /** A file's text, or "" if there is none. */
  readonly read: (name: string) => string
  readonly start: (args: ReadonlyArray<string>) => ChildProcessWithoutNullStreams
  readonly run: (args: ReadonlyArray<string>, input?: string) => Promise<Ran>
  /** Runs with `--json`, and parses the output. */
  readonly json: (args: ReadonlyArray<string>, input?: string) => Promise<ReturnType<typeof JSON.parse>>
  readonly terminal: (args: ReadonlyArray<string>) => Terminal
}

export const keys = { enter: "\r", down: "\x1b[B", ctrlC: "\x03", ctrlD: "\x04", ctrlU: "\x15" } as const

export const finished = async (child: ChildProcessWithoutNullStreams): Promise<Ran> => {
  const output = { stdout: "", stderr: "" }
  child.stdout.setEncoding("utf8").on("data", (text: string) => (output.stdout += text))
  child.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text))
  await once(child, "close")
  return { code: child.exitCode, ...output }
}

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`

const drive = (child: ChildProcessWithoutNullStreams): Terminal => {
  let raw = ""
  let seen = 0
  child.stdout.setEncoding("utf8").on("data", (text: string) => (raw += text))
  const unseen = () => stripVTControlCharacters(raw).slice(seen)
  const see = async (text: string) => {
    await vi.waitFor(() => expect(unseen()).toContain(text), { timeout: 20_000, interval: 20 })
    seen += unseen().indexOf(text) + text.length
  }
  return {
    see,
    reply: (cue, typed) => see(cue).then(() => void child.stdin.write(typed)),
    raw: () => raw,
    code: once(child, "close").then(() => child.exitCode)
  }
}

/** A scratch home for one test. `config` is YAML text or an object, and `env` is all that the CLI sees. */
export const makeHome = (config?: string | object, env: Readonly<Record<string, string>> = {}): Home => {
  const dir = mkdtempSync(join(tmpdir(), "locum-cli-"))
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }))
  if (config !== undefined)
    writeFileSync(join(dir, "config.yaml"), typeof config === "string" ? config : JSON.stringify(config))

  const launch = (program: string, args: ReadonlyArray<string>) => {
    const child = spawn(program, args, {
      cwd: dir,
      env: {
        PATH: process.env.PATH,
        TERM: "xterm-256color",
        HOME: dir,
        LOCUM_HOME: dir,
        AWS_EC2_METADATA_DISABLED: "true",
        ...env
      }
    })
    child.stdin.on("error", () => {})
    onTestFinished(() => void child.kill("SIGKILL"))
    return child
  }
  const start: Home["start"] = (args) => launch(process.execPath, [bin, ...args])
  const run: Home["run"] = (args, input = "") => {
    const child = start(args)
    child.stdin.end(input)
    return finished(child)
  }
  return {
    dir,
    read: (name) => (existsSync(join(dir, name)) ? readFileSync(join(dir, name), "utf8") : ""),
    start,
    run,
    json: async (args, input) => JSON.parse((await run([...args, "--json"], input)).stdout),
    terminal: (args) => {
      const command = `stty cols 200 rows 50; exec ${[process.execPath, bin, ...args].map(quoted).join(" ")}`
      return drive(launch("script", ["--quiet", "--return", "--flush", "--command", command, "/dev/null"]))
    }
  }
}

/** A fake provider for one test. */
export const fake = async (script?: Script, options?: FakeOptions): Promise<StartedFake> => {
  const started = await startFake(script, options)
  onTestFinished(started.close)
  return started
}

/** A home whose chain is `a:model-a`, then `b:model-b`. */
export const makePair = async (
  primary: Script,
  options: { readonly backup?: Script; readonly config?: object; readonly env?: Record<string, string> } = {}
): Promise<{ readonly a: StartedFake; readonly b: StartedFake; readonly home: Home }> => {
  const [a, b] = [await fake(primary), await fake(options.backup ?? "from b")]
  const config = {
    model: { provider: "a", default: "model-a" },
    fallback_providers: [{ provider: "b", model: "model-b" }],
    providers: {
      a: { base_url: a.entry().base_url, key_env: "A_KEY" },
      b: { base_url: b.entry().base_url, key_env: "B_KEY" }
    },
    ...options.config
  }
  return { a, b, home: makeHome(config, { A_KEY: "secret-of-a", B_KEY: "secret-of-b", ...options.env }) }
}
