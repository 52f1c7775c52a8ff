import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { randomBytes } from "node:crypto"
import { join } from "node:path"
import type { Env } from "../config/config.ts"
import { ConfigError } from "../core/errors.ts"
import { readText, replaceText, withFileLock } from "../home/files.ts"

const VARIABLE = "LOCUM_GATEWAY_KEY"

/** Where the token came from, so that the user can be told where to find it. */
export type TokenSource =
  | { readonly type: "variable"; readonly name: string }
  | { readonly type: "file"; readonly path: string; readonly created: boolean }

export interface Token {
  readonly secret: Redacted.Redacted<string>
  readonly source: TokenSource
}

const checked = (text: string, source: TokenSource): Effect.Effect<Token, ConfigError> =>
  /^[!-~]+$/.test(text)
    ? Effect.succeed({ secret: Redacted.make(text), source })
    : Effect.fail(
        new ConfigError({
          message: `The token in ${source.type === "file" ? source.path : source.name} must be visible ASCII with no spaces, as it travels in a header.`
        })
      )

const stored = (path: string) => Effect.map(readText(path), (text) => text?.trim() || undefined)

/** Reads again under the lock, since gateways that start together must agree on one token. */
const create = (path: string) =>
  withFileLock(
    path,
    Effect.gen(function* () {
      const found = yield* stored(path)
      if (found) return { text: found, created: false }
      const text = `locum-${randomBytes(32).toString("base64url")}`
      yield* replaceText(path, `${text}\n`)
      return { text, created: true }
    })
  )

export const gatewayToken: (home: string | undefined, env: Env) => Effect.Effect<Token, ConfigError> =
  Effect.fnUntraced(
    function* (home, env) {
      const given = env[VARIABLE]?.trim()
      if (given) return yield* checked(given, { type: "variable", name: VARIABLE })
      if (home === undefined) return yield* new ConfigError({ message: `The gateway needs a token. Set ${VARIABLE}.` })
      const path = join(home, "gateway-token")
      const found = yield* stored(path)
      const { text, created } = found ? { text: found, created: false } : yield* create(path)
      return yield* checked(text, { type: "file", path, created })
    },
    Effect.catchTag("StorageError", ({ message, file }) =>
      Effect.fail(
        new ConfigError({ file, message: `${message}. Set ${VARIABLE} to give the gateway a token another way.` })
      )
    )
  )
