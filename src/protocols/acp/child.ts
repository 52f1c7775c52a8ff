import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process"
import { once } from "node:events"
import { stripVTControlCharacters } from "node:util"
import type { Command } from "../../core/command.ts"
import type { Failure } from "../../core/failure.ts"

/** How long an agent gets at each step of being stopped. */
export const GRACE = "250 millis"
const STDERR_KEPT = 8192
const hasProcessGroups = process.platform !== "win32"

/** What a program needs to run, find its own login and reach the network. */
const ordinary =
  /^(PATH(EXT)?|HOME(DRIVE|PATH)?|USER(NAME|PROFILE)?|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|TMP(DIR)?|TEMP|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(LOCAL)?APPDATA|SYSTEM(ROOT|DRIVE)|COMSPEC)$/i

export interface Child {
  readonly process: ChildProcessWithoutNullStreams
  /** How it ended and its last words, once it has. */
  readonly obituary: Promise<string>
  /** Removes the values of the agent's own variables, which the failover loop does not know to be secrets. */
  readonly scrub: (text: string) => string
}

/**
 * Starts an agent with no shell, and ends it and its children with the scope. Of the environment it sees only the
 * ordinary variables and those that start with its name, so no other provider's key reaches it.
 */
export const startChild = Effect.fnUntraced(function* (
  name: string,
  { program, args, env: given }: Command
): Effect.fn.Return<Child, Failure, Scope.Scope> {
  const prefix = `${name.toUpperCase().replaceAll("-", "_")}_`
  const variables = Object.entries({ ...process.env, ...Redacted.value(given) })
  const own = variables.filter(([key]) => key.startsWith(prefix))
  const env = Object.fromEntries([...variables.filter(([key]) => ordinary.test(key)), ...own])
  const scrub = (text: string) =>
    own.reduce((rest, [key, value = ""]) => (value.length < 8 ? rest : rest.replaceAll(value, `<${key}>`)), text)

  return yield* Effect.acquireRelease(
    Effect.tryPromise({
      try: async () => {
        const child = spawn(program, args, { env, detached: hasProcessGroups, windowsHide: true })
        await once(child, "spawn")
        return { process: child, obituary: watch(child), scrub }
      },
      catch: (cause): Failure => {
        const code = Predicate.hasProperty(cause, "code") ? String(cause.code) : "unknown error"
        return code === "ENOENT" || code === "EACCES"
          ? { kind: "not_found", message: `Could not run "${program}" (${code}). Install it, or put it on the PATH.` }
          : { kind: "transient", cause: "connection", message: `Could not run "${program}" (${code}).` }
      }
    }),
    stop
  )
})

const watch = (child: ChildProcessWithoutNullStreams): Promise<string> => {
  let stderr = ""
  child.stderr.setEncoding("utf8").on("data", (text: string) => (stderr = (stderr + text).slice(-STDERR_KEPT)))
  // A write to a dead agent fails its request, which is where it is reported.
  child.stdin.on("error", () => {})
  // Whatever it left behind would hold the pipes open.
  child.once("exit", () => signal(child, "SIGKILL"))
  return new Promise((resolve) =>
    child.once("close", (code, killedBy) => {
      const ending = code === null ? `was ended by ${killedBy}` : `exited with code ${code}`
      const lastWords = stripVTControlCharacters(stderr).trim().split(/\r?\n/).slice(-3).join(" ")
      resolve(lastWords === "" ? ending : `${ending}: ${lastWords}`)
    })
  )
}

/** Signals the whole group, because an agent's launcher often starts the real program as its own child. */
const signal = (child: ChildProcessWithoutNullStreams, name: NodeJS.Signals): void => {
  try {
    if (hasProcessGroups && child.pid !== undefined) process.kill(-child.pid, name)
    else child.kill(name)
  } catch {
    // None of them is left.
  }
}

const stop = Effect.fnUntraced(function* ({ process: child, obituary }: Child) {
  for (const name of ["SIGTERM", "SIGKILL"] as const) {
    if (child.exitCode !== null || child.signalCode !== null) break
    signal(child, name)
    yield* Effect.timeoutOption(
      Effect.promise(() => obituary),
      GRACE
    )
  }
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy()
})
