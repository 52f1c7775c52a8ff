import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import type { CallError, LocumError, StorageError } from "../core/errors.ts"
import type { Attempt } from "../core/reply.ts"
import { routeLabel } from "../core/wording.ts"
import type { LoginError } from "../credentials/manage.ts"
import { notify, printJson } from "./terminal/screen.ts"
import { bad, dim, type Line, table } from "./terminal/text.ts"

/** The command line, or an answer to a prompt, asks for something that cannot be done. */
export class UsageError extends Data.TaggedError("UsageError")<{ readonly message: string }> {}

/** A route that was about to be saved did not answer. */
export class CheckError extends Data.TaggedError("CheckError")<{ readonly kind: string; readonly message: string }> {}

/** The failures that a command may end in. Anything else is a bug, and gets a stack trace. */
export type Expected = LocumError | StorageError | LoginError | UsageError | CheckError

const ownKinds = { ConfigError: "config", UsageError: "usage", StorageError: "storage", LoginError: "login" }

const isCallError = (error: Expected): error is CallError => "attempts" in error

/** The resolver says "the caller's base_url" of what was a flag here. */
export const inFlags = (text: string): string =>
  text.replace(
    /the caller's (provider|model|base_url|api_mode)\b/g,
    (_, field: string) => `--${field.replace("_", "-")}`
  )

export const exitWith = (code: 0 | 1 | 2): Effect.Effect<void> => Effect.sync(() => void (process.exitCode = code))

const attemptsTable = (attempts: ReadonlyArray<Attempt>): ReadonlyArray<Line> =>
  table(
    attempts.map((attempt) =>
      [
        routeLabel(attempt),
        [attempt.outcome, attempt.status].join(" ").trim(),
        attempt.millis === undefined ? "" : `${Math.round(attempt.millis)} ms`,
        attempt.credential ?? "",
        attempt.endpoint ?? ""
      ].map(dim)
    ),
    "  "
  )

export const showFailure = (error: Expected): Effect.Effect<void> =>
  notify([bad("Error: "), inFlags(error.message)], ...(isCallError(error) ? attemptsTable(error.attempts) : []))

const failureJson = (error: Expected) => ({
  error: {
    kind: "kind" in error ? error.kind : ownKinds[error._tag],
    message: inFlags(error.message),
    retry_at: (isCallError(error) && error.retryAt) || null
  },
  attempts: isCallError(error) ? error.attempts : []
})

/** Says why the command failed, and sets the exit code. */
export const reportFailure = (error: Expected, json: boolean): Effect.Effect<void> =>
  Effect.all(
    [
      exitWith(error._tag === "ConfigError" || error._tag === "UsageError" ? 2 : 1),
      json ? printJson(failureJson(error)) : Effect.void,
      json && process.stdout.isTTY ? Effect.void : showFailure(error)
    ],
    { discard: true }
  )
