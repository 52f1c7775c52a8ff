import * as Effect from "effect/Effect"
import { optionalPackage } from "../../core/optional-package.ts"
import type { Failure } from "../../core/failure.ts"
import { numberAt, textAt, valueAt } from "../fields.ts"

/** A missing package makes this route unusable, and the next one may still answer. */
export const loadSdk = <A>(name: string, load: () => Promise<A>): Effect.Effect<A, Failure> =>
  Effect.mapError(optionalPackage(name, load), ({ message }): Failure => ({ kind: "auth", message }))

const NETWORK = /\b(ECONN\w+|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|EPIPE|network_error|TimeoutError)\b/

const statusOf = (error: unknown) =>
  numberAt(error, "status") ?? numberAt(error, "statusCode") ?? numberAt(valueAt(error, "$metadata"), "httpStatusCode")

/** Asks a cloud's SDK for credentials. Its failure is `auth`, unless it shows an outage. */
export const askSdk = <A>(
  what: string,
  ask: (signal: AbortSignal) => Promise<A>,
  secrets: ReadonlyArray<string | undefined> = []
): Effect.Effect<A, Failure> =>
  Effect.tryPromise({
    try: ask,
    catch: (error): Failure => {
      const said = secrets.reduce<string>(
        (text, secret) => (secret ? text.replaceAll(secret, "[redacted]") : text),
        textAt(error, "message") ?? "unknown error"
      )
      const message = `Could not get ${what}: ${said}`
      const status = statusOf(error) ?? 0
      if (status >= 500 || status === 429) return { kind: "transient", cause: "server", message }
      const offline = NETWORK.test(`${textAt(error, "name")} ${textAt(error, "code")} ${said}`)
      return offline ? { kind: "transient", cause: "connection", message } : { kind: "auth", message }
    }
  }).pipe(
    // Later callers share this request, so one that hung would hold them all up for good.
    Effect.timeoutOrElse({
      duration: "60 seconds",
      orElse: () => Effect.fail<Failure>({ kind: "transient", cause: "timeout", message: `Timed out getting ${what}.` })
    })
  )
