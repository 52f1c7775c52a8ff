import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { readdir, readFile, stat } from "node:fs/promises"
import { basename, join } from "node:path"
import { pathToFileURL } from "node:url"
import { fingerprint } from "../core/fingerprint.ts"
import { fileStamp } from "../home/files.ts"
import { ProfileSchema } from "./profile-schema.ts"
import type { Profile } from "./profile.ts"

const MAX_YAML_BYTES = 1024 * 1024

const readYaml = async (file: string): Promise<unknown> => {
  if ((await stat(file)).size > MAX_YAML_BYTES) throw new Error("it is larger than 1 MB")
  const { LineCounter, parseDocument } = await import("yaml")
  const lineCounter = new LineCounter()
  const document = parseDocument(await readFile(file, "utf8"), { lineCounter, prettyErrors: false, merge: true })
  const [error] = document.errors
  if (error === undefined) return document.toJS()
  // The parser's own message may quote the file, and with it a secret.
  const flaw = error.code.toLowerCase().replaceAll("_", " ")
  throw new Error(`line ${lineCounter.linePos(error.pos[0]).line} is not valid YAML (${flaw})`)
}

const readModule = async (file: string): Promise<unknown> => {
  // Node keeps a module for good under its URL, so an edited file needs a new one.
  const module: unknown = await import(`${pathToFileURL(file).href}?${fingerprint(fileStamp(file))}`)
  if (!Predicate.hasProperty(module, "default")) throw new Error("it has no default export")
  return module.default
}

const readers = [
  { name: "provider.yaml", read: readYaml },
  { name: "index.mjs", read: readModule }
]

const decode = Schema.decodeUnknownSync(ProfileSchema, { errors: "all", onExcessProperty: "error" })

/** The profile in a plugin's folder, or the warning that says why it was skipped. */
export const readPlugin = async (folder: string): Promise<Result.Result<Profile, string>> => {
  let file = folder
  try {
    const files = await readdir(folder)
    const reader = readers.find(({ name }) => files.includes(name))
    if (reader === undefined) {
      const python = files.find((name) => name.endsWith(".py"))
      if (python === undefined) throw new Error("it has no provider.yaml or index.mjs")
      file = join(folder, python)
      throw new Error("Locum does not run Python. Write its fields in a provider.yaml beside it")
    }
    file = join(folder, reader.name)
    const fields = await reader.read(file)
    if (!Predicate.isObject(fields)) throw new Error("it must hold a mapping of profile fields")
    return Result.succeed(decode({ name: basename(folder), ...fields }))
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause)
    return Result.fail(`Skipped the plugin ${file}: ${reason.replaceAll("\n  at ", " at ").replaceAll("\n", "; ")}`)
  }
}
