import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parseObject } from "../core/json.ts"
import { StorageError } from "../core/errors.ts"
import { readText, replaceText, withFileLock } from "../home/files.ts"
import { numberAt } from "./fields.ts"
import { storeFile } from "./paths.ts"

const VERSION = 1

const Secret = Schema.RedactedFromValue(Schema.NonEmptyString)

const Tokens = Schema.Struct({
  access: Secret,
  refresh: Schema.optional(Secret),
  expiresAt: Schema.optional(Schema.Finite),
  baseUrl: Schema.optional(Schema.String)
})
export type Tokens = typeof Tokens.Type

const named = { pool: Schema.NonEmptyString, label: Schema.NonEmptyString }
// A login's id becomes part of its lock's file name.
const Id = Schema.String.check(Schema.isPattern(/^[0-9a-f]{16}$/))

const Entry = Schema.Union([
  Schema.Struct({ type: Schema.Literal("key"), ...named, key: Secret }),
  Schema.Struct({ type: Schema.Literal("login"), ...named, id: Id, tokens: Tokens }),
  Schema.Struct({ type: Schema.Literal("borrowed"), ...named, id: Id, file: Schema.NonEmptyString })
])
export type Entry = typeof Entry.Type

const Store = Schema.Struct({ version: Schema.Literal(VERSION), credentials: Schema.Array(Entry) })
const decode = Schema.decodeUnknownOption(Store)
const encode = Schema.encodeSync(Store)

export const readStore: (home: string) => Effect.Effect<ReadonlyArray<Entry>, StorageError> = Effect.fnUntraced(
  function* (home: string) {
    const file = storeFile(home)
    const text = yield* readText(file)
    if (text === undefined) return []
    const json = parseObject(text)
    const store = decode(json)
    if (Option.isSome(store)) return store.value.credentials
    const version = numberAt(json, "version") ?? VERSION
    const message =
      version > VERSION
        ? `${file} has format version ${version}, and was left as it is. Upgrade Locum to use it.`
        : `${file} is damaged, and was left as it is. Mend it, or move it away and add the credentials again.`
    return yield* new StorageError({ file, reason: "damaged", message })
  }
)

/** Reads, changes and replaces the store under its lock. A store that cannot be read is not written. */
export const updateStore = <E = never>(
  home: string,
  change: (entries: ReadonlyArray<Entry>) => Effect.Effect<ReadonlyArray<Entry>, E>
): Effect.Effect<void, E | StorageError> =>
  withFileLock(
    storeFile(home),
    Effect.gen(function* () {
      const credentials = yield* change(yield* readStore(home))
      yield* replaceText(storeFile(home), `${JSON.stringify(encode({ version: VERSION, credentials }), null, 2)}\n`)
    })
  )
