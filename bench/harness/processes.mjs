import { spawn } from "node:child_process"
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

const scratch = mkdtempSync(join(tmpdir(), "locum-bench-"))
const running = new Set()

process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL")
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 })
})
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1))

export const scratchFolder = () => mkdtempSync(join(scratch, "run-"))

/** A path from the bench's folder. */
export const pathTo = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url))

/** The child gets none of the user's keys, proxies or tracing settings, and ends with the bench. */
export const start = (command, args, stdio) => {
  const env = { PATH: process.env.PATH, HOME: scratch, NODE_ENV: "production" }
  const child = spawn(command, args, { cwd: scratch, env, stdio })
  running.add(child)
  return child.on("close", () => running.delete(child))
}

/**
 * Starts Node under the probe. `ask` calls one of the probe's methods, or one that the script has offered, and fails
 * with the end of the process's output if it has exited.
 */
export const startProbed = async (args, readyOn = "offered") => {
  const logFile = join(scratchFolder(), "output.log")
  const log = openSync(logFile, "w")
  const probe = new URL("probe.mjs", import.meta.url).href
  const child = start(process.execPath, ["--expose-gc", "--import", probe, ...args], ["ignore", log, log, "ipc"])
  closeSync(log)

  const waiting = new Map()
  const closed = new Promise((resolve) => child.on("close", resolve))
  const died = closed.then(() => ({ error: `The process exited: ${readFileSync(logFile, "utf8").slice(-1_500)}` }))
  const replyTo = async (id) => {
    const { value, error } = await Promise.race([new Promise((resolve) => waiting.set(id, resolve)), died])
    if (error !== undefined) throw new Error(error)
    return value
  }
  child.on("message", (message) => waiting.get(message.id ?? message)?.(message))
  await replyTo(readyOn)

  return {
    ask: (method, argument) => {
      const id = waiting.size
      child.send({ id, method, argument }, () => {})
      return replyTo(id)
    },
    stop: () => {
      child.kill("SIGKILL")
      return closed
    }
  }
}
