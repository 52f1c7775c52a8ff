import * as Effect from "effect/Effect"
import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import { type AddressInfo, createServer } from "node:net"
import { delimiter } from "node:path"
import { fileURLToPath } from "node:url"

const fromRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url))

export const cli = fromRoot("dist/cli/locum.js")

export const freePort = Effect.promise(async () => {
  const server = createServer().listen(0, "127.0.0.1")
  await once(server, "listening")
  const { port } = server.address() as AddressInfo
  await once(server.close(), "close")
  return port
})

export interface Program {
  readonly child: ChildProcess
  /** Standard output and standard error so far. */
  readonly output: () => string
  /** `kill -9`. */
  readonly kill: Effect.Effect<void>
}

/** Runs a program from `.servers` or the `PATH` until the scope closes. */
export const program = (name: string, args: ReadonlyArray<string>, env: Record<string, string> = {}) =>
  Effect.acquireRelease(
    Effect.promise(async (): Promise<Program> => {
      const child = spawn(name, args, {
        env: { PATH: fromRoot(".servers/env/bin") + delimiter + process.env.PATH, ...env }
      })
      let output = ""
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text))
      await once(child, "spawn").catch(() => {
        throw new Error(`${name} is not installed. Run scripts/install-servers.sh.`)
      })
      const closed = once(child, "close")
      return {
        child,
        output: () => output,
        kill: Effect.promise(async () => void (child.kill("SIGKILL"), await closed))
      }
    }),
    ({ kill }) => kill
  )
