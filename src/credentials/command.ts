import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { exec, type ExecException } from "node:child_process"
import { parseObject } from "../core/json.ts"
import type { Failure } from "../core/failure.ts"
import type { CommandCredential, Env } from "./credential.ts"
import { expiryOf, isToken, textAt } from "./fields.ts"
import type { Lease } from "./issuer.ts"

const LIMIT_SECONDS = 15
const LIMIT_KILOBYTES = 64

// The command and its output may both hold secrets, so no message quotes either.
const failed = (credential: CommandCredential, what: string): Failure => ({
  kind: "auth",
  message: `The key_cmd (${credential.source}) ${what}. Run it yourself to see why.`
})

const whatHappened = (error: ExecException) => {
  if (error instanceof RangeError) return `printed more than ${LIMIT_KILOBYTES} kB`
  if (error.signal) return `was ended by ${error.signal}`
  return typeof error.code === "number" ? `exited with status ${error.code}` : "could not be started"
}

const run = (credential: CommandCredential, env: Env) =>
  Effect.callback<string, Failure>((resume, signal) => {
    const options = {
      env,
      signal,
      maxBuffer: LIMIT_KILOBYTES * 1024,
      killSignal: "SIGKILL",
      windowsHide: true
    } as const
    const child = exec(Redacted.value(credential.command), options, (error, output) =>
      resume(error === null ? Effect.succeed(output.trim()) : Effect.fail(failed(credential, whatHappened(error))))
    )
    child.stdin?.end()
    // A program that the shell started can outlive it, and its pipes would keep this process running.
    return Effect.sync(() => child.stdio.forEach((pipe) => pipe?.destroy()))
  }).pipe(
    // Node throws on a NUL character, and quotes the command.
    Effect.catchDefect(() => Effect.fail(failed(credential, "could not be started"))),
    Effect.timeoutOrElse({
      duration: LIMIT_SECONDS * 1000,
      orElse: () =>
        Effect.fail<Failure>({
          ...failed(credential, `did not finish within ${LIMIT_SECONDS} s`),
          kind: "transient",
          cause: "timeout"
        })
    })
  )

/** Runs a `key_cmd`, which prints a token alone, or JSON with the token and its expiry. */
export const runCommand: (credential: CommandCredential, env: Env) => Effect.Effect<Lease, Failure> = Effect.fnUntraced(
  function* (credential, env) {
    const output = yield* run(credential, env)
    const json = parseObject(output)
    const token = output.startsWith("{") ? (textAt(json, "access_token") ?? textAt(json, "accessToken")) : output
    if (token === undefined || !isToken(token)) {
      return yield* Effect.fail(failed(credential, "printed neither one token nor JSON with an access_token"))
    }
    const stated = Date.parse(textAt(json, "expiry") ?? textAt(json, "expiresOn") ?? "")
    const expiresAt = Number.isNaN(stated) ? expiryOf(json, token, yield* Clock.currentTimeMillis) : stated
    return { grant: { token: Redacted.make(token) }, expiresAt }
  }
)
