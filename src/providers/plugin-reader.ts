import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { readdir } from "node:fs/promises"
import { basename, join } from "node:path"
import { pathToFileURL } from "node:url"
import { fingerprint } from "../core/fingerprint.ts"
import { fileStamp } from "../home/files.ts"
import { readSettingsFile } from "../home/text.ts"
import { parseYaml } from "../home/yaml.ts"
import { decodeProfile } from "./profile-schema.ts"
import type { Profile } from "./profile.ts"

const flawIn = (file: string) => (cause: unknown) =>
  `${file}: ${cause instanceof Error ? cause.message : String(cause)}`

const readYaml = (file: string) =>
  readSettingsFile(file).pipe(
    Effect.flatMap((text) => Effect.fromResult(parseYaml(text ?? "", file))),
    Effect.mapBoth({ onSuccess: ({ value }) => value, onFailure: ({ message }) => message })
  )

const readModule = (file: string) =>
  Effect.tryPromise({
    // Node keeps a module for good under its URL, so an edited file needs a new one.
    try: (): Promise<unknown> => import(`${pathToFileURL(file).href}?${fingerprint(fileStamp(file))}`),
    catch: flawIn(file)
  }).pipe(
    Effect.flatMap((module) =>
      Predicate.hasProperty(module, "default")
        ? Effect.succeed(module.default)
        : Effect.fail(`${file}: it has no default export`)
    )
  )

const readers = [
  { name: "provider.yaml", read: readYaml },
  { name: "index.mjs", read: readModule }
]

/** The profile in a plugin's folder, or the warning that says why it was skipped. */
export const readPlugin: (folder: string) => Effect.Effect<Profile, string> = Effect.fnUntraced(
  function* (folder: string) {
    const files = yield* Effect.tryPromise({ try: () => readdir(folder), catch: flawIn(folder) })
    const reader = readers.find(({ name }) => files.includes(name))
    if (reader === undefined) {
      const python = files.find((name) => name.endsWith(".py"))
      return yield* Effect.fail(
        python === undefined
          ? `${folder}: it has no provider.yaml or index.mjs`
          : `${join(folder, python)}: Locum does not run Python. Write its fields in a provider.yaml beside it`
      )
    }
    const file = join(folder, reader.name)
    const fields = yield* reader.read(file)
    if (!Predicate.isObject(fields)) return yield* Effect.fail(`${file}: it must hold a mapping of profile fields`)
    const filled = Object.entries(fields).filter(([, value]) => value !== null && value !== "")
    return yield* Effect.mapError(
      decodeProfile({ name: basename(folder), ...Object.fromEntries(filled) }),
      flawIn(file)
    )
  },
  Effect.mapError((flaw) => `Skipped the plugin ${flaw.replaceAll("\n  at ", " at ").replaceAll("\n", "; ")}`)
)
