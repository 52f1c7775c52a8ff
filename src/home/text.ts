import * as Effect from "effect/Effect"
import { statSync } from "node:fs"
import { ConfigError } from "../core/errors.ts"
import { readText } from "./files.ts"

const MAX_BYTES = 1024 * 1024

/** The text of a file that people edit, byte-order mark included, or `undefined` if there is no such file. */
export const readSettingsFile = Effect.fnUntraced(function* (
  file: string
): Effect.fn.Return<string | undefined, ConfigError> {
  const refuse = (message: string) => new ConfigError({ file, message })
  const found = yield* Effect.try({
    try: () => statSync(file, { throwIfNoEntry: false }),
    catch: (cause) => refuse(`Could not read ${file}: ${cause instanceof Error ? cause.message : String(cause)}`)
  })
  if (found === undefined) return undefined
  if (found.size > MAX_BYTES) return yield* refuse(`${file} is larger than the limit of 1 MB.`)
  // A Python virtual environment is often named .env.
  if (found.isDirectory() && file.endsWith(".env")) return undefined
  const text = yield* Effect.mapError(readText(file), (error) => refuse(error.message))
  if (text?.includes("\0")) return yield* refuse(`${file} is not UTF-8 text; it may be UTF-16. Save it as UTF-8.`)
  return text
})
