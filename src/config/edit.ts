import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { isDeepStrictEqual } from "node:util"
import type { ApiMode } from "../core/api-mode.ts"
import { ConfigError, type StorageError } from "../core/errors.ts"
import { replaceText, withFileLock } from "../home/files.ts"
import { readSettingsFile } from "../home/text.ts"
import { parseYaml } from "../home/yaml.ts"
import { configFile } from "./home.ts"
import { chainKeys, chainSections, flatKeys, section } from "./normalise.ts"
import { child, isBlank, isMapping, items, keysOf, type Node } from "./reader.ts"
import { keySpellings, snakeCase } from "./spellings.ts"
import { appendItem, commentOut, isWrittenOut, remove, setValue, typedAt } from "./splice.ts"
import { braced } from "./variables.ts"

/** A route to write down. It has no place for a key. */
export interface Choice {
  readonly provider: string
  readonly model: string
  readonly baseUrl?: string | undefined
  readonly apiMode?: ApiMode | undefined
}

/** How a new main model differs from the last, which only the resolver can tell. */
export interface MainChange {
  readonly ofEndpoint: boolean
  readonly ofModel: boolean
}

export interface Edited {
  readonly file: string
  readonly changed: boolean
}

type Edit = Effect.Effect<Edited, ConfigError | StorageError>

const BY_HAND = "This part of the config is shared through an anchor, or laid out in a way that needs editing by hand."

const SECRET_IN_URL = /^[^?#]*@|[?&][\w-]*(key|token|secret|password)=/i

/** These belong to the provider that they were saved with. */
const ofOneProvider = [
  "base_url",
  "api_mode",
  "api_key",
  "api",
  "key_env",
  "key_cmd",
  "auth_mode",
  "entra",
  "extra_headers"
]

/** A step that leaves text which does not parse is caught when the result is checked. */
const rootOf = (text: string): Node => ({ path: [], value: Result.getOrUndefined(parseYaml(text, ""))?.value })

const nodeIn = (text: string, path: ReadonlyArray<string>): Node => path.reduce(child, rootOf(text))

const fieldsOf = ({ provider, model, baseUrl, apiMode }: Partial<Choice>): Readonly<Record<string, string>> => {
  const all = Object.entries({ provider, model, base_url: baseUrl, api_mode: apiMode })
  return Object.fromEntries(all.flatMap(([key, value]) => (value?.trim() ? [[key, value.trim()]] : [])))
}

const choiceProblem = (choice: Choice): string | undefined => {
  const { provider, model, base_url = "" } = fieldsOf(choice)
  if (provider === undefined || model === undefined) return "An entry needs a provider and a model."
  if (/\p{Cc}/u.test(provider + model + base_url)) return "A provider, a model or a URL cannot hold a line break."
  return SECRET_IN_URL.test(base_url)
    ? "The URL holds a password or a key, and no secret is written to the config. Put the URL in .env and refer to it as ${NAME}."
    : undefined
}

/** The config without what an edit may touch. */
const untouched = (root: Node, keys: ReadonlyArray<string>): unknown =>
  keysOf(root)
    .filter((key) => !keys.includes(snakeCase(key)))
    .map((key) => [key, child(root, key).value])

type Change = (text: string) => Result.Result<string, string>

/** The parser does not take a lone CR for a line's end. */
const withLineFeeds = (text: string, change: Change): Result.Result<string, string> =>
  text.includes("\r") && !text.includes("\n")
    ? Result.map(change(text.replaceAll("\r", "\n")), (changed) => changed.replaceAll("\n", "\r"))
    : change(text)

const editConfig = (home: string, touches: ReadonlyArray<string>, change: Change): Edit => {
  const file = configFile(home)
  const refuse = (reason: string) => new ConfigError({ file, message: `${reason} ${file} is unchanged.` })
  const edit = Effect.gen(function* () {
    const before = (yield* readSettingsFile(file)) ?? ""
    const { value } = yield* Effect.fromResult(parseYaml(before, file))
    const after = yield* Effect.mapError(Effect.fromResult(withLineFeeds(before, change)), refuse)
    if (after === before) return { file, changed: false }
    if (before.includes("\ufffd"))
      return yield* refuse("Some of its text is not UTF-8, and would be lost. Save it as UTF-8.")
    const result = parseYaml(after, file)
    const rest = (config: unknown) => untouched({ path: [], value: config }, touches)
    if (Result.isFailure(result) || !isDeepStrictEqual(rest(value), rest(result.success.value)))
      return yield* refuse(BY_HAND)
    yield* replaceText(file, after, { keepMode: true })
    return { file, changed: true }
  })
  return withFileLock(file, edit)
}

const meaning = (key: string): string => keySpellings.main.get(snakeCase(key)) ?? snakeCase(key)

/** The config may hold the only copy of a key, in a header or a URL too, or of its command. */
const isIrreplaceable = ({ path, value }: Node): boolean => {
  const key = meaning(String(path.at(-1)))
  const isReference = (one: unknown) => /^\$\{(env:)?\w+\}$/.test(braced(String(one)))
  if (key === "base_url" || (key === "api" && /^\w+:\/\//.test(String(value)))) return SECRET_IN_URL.test(String(value))
  const values = isMapping(value) ? Object.values(value) : [value].flat()
  return ["api", "api_key", "key_cmd", "extra_headers"].includes(key) && !values.every(isReference)
}

/** Removes a key. One that a merge brought in cannot be removed, so it is blanked. */
const unset = (text: string, path: ReadonlyArray<string>): string => {
  const node = nodeIn(text, path)
  if (isBlank(node.value)) return text
  const removed = (isIrreplaceable(node) ? commentOut : remove)(text, path)
  return isBlank(nodeIn(removed, path).value) ? removed : setValue(removed, path, "")
}

/** Routes that stand where a name belongs are not read, but may hold keys. */
const setAside = (text: string, path: ReadonlyArray<string>): string =>
  [nodeIn(text, path).value].flat().some(isMapping) ? commentOut(text, path) : text

const writeMain = (start: string, choice: Choice, change: MainChange): string => {
  const root = rootOf(start)
  const node = child(root, "model")
  const fields = fieldsOf(choice)
  const isStale = (key: string) =>
    (change.ofEndpoint && ofOneProvider.includes(meaning(key))) ||
    (change.ofModel && ["context_length", "vision", "tools"].includes(meaning(key)))

  const flat = keysOf(root).filter((key) => flatKeys.includes(snakeCase(key)))
  const isFlat = flat.includes("provider") && !isMapping(node.value)
  // The route may stand one level down, as in `default: {provider, model}`.
  const inner = ["default", "model"].filter((key) => isMapping(child(node, key).value)).map((key) => ["model", key])
  const blocks = [["model"], ...inner]
  const valueAt = (path: ReadonlyArray<string>) => path.reduce(child, root).value
  const keys = blocks
    .flatMap((block) => keysOf(block.reduce(child, root)).map((key) => ({ key, path: [...block, key] })))
    .filter(({ path }) => !inner.some((block) => isDeepStrictEqual(block, path)))

  let text = Array.isArray(node.value) ? setAside(start, ["model"]) : start
  // `model: *shared` gets keys of its own, so that the others who share the block keep theirs.
  for (const block of blocks)
    if (isMapping(valueAt(block)) && !isWrittenOut(text, block)) text = setValue(text, block, valueAt(block))
  for (const [field, value] of Object.entries(fields)) {
    const written = keys.filter(({ key }) => meaning(key) === field).map(({ path }) => path)
    const fresh = [...(inner[0] ?? ["model"]), field === "model" ? "default" : field]
    const paths = isFlat ? [[field]] : written.length > 0 ? written : [fresh]
    for (const path of paths) if (nodeIn(text, path).value !== value) text = setValue(setAside(text, path), path, value)
  }
  const isReplaced = (key: string) => meaning(key) in fields
  for (const { key, path } of keys) if (isStale(key) && !isReplaced(key)) text = unset(text, path)
  for (const key of flat) {
    const isKept = isFlat && key in fields
    if (!isKept && (isStale(key) || isReplaced(key))) text = unset(text, [key])
  }
  return text
}

/** Saves the main model. What was said of the last endpoint or model is removed, and a key is left as a comment. */
export const setMainModel = (home: string, choice: Choice, change: MainChange): Edit =>
  editConfig(home, [...flatKeys, "model"], (text) => {
    const problem = choiceProblem(choice)
    if (problem !== undefined) return Result.fail(problem)
    const after = writeMain(text, choice, change)
    return isDeepStrictEqual(chainOf(after), chainOf(text)) ? Result.succeed(after) : Result.fail(BY_HAND)
  })

/** Adds an endpoint under `providers`. The edit is kept only if the others then read as they did. */
export const declareEndpoint = (home: string, name: string, where: Pick<Choice, "baseUrl" | "apiMode">): Edit =>
  editConfig(home, ["providers"], (before) => {
    const providersIn = (text: string) => child(rootOf(text), "providers").value ?? {}
    const others = providersIn(before)
    const after = setValue(before, ["providers", name], fieldsOf(where))
    const isRight = isMapping(others) && isDeepStrictEqual(providersIn(after), { ...others, [name]: fieldsOf(where) })
    return isRight ? Result.succeed(after) : Result.fail(`Add ${name} under providers by hand.`)
  })

const chainOf = (text: string): ReadonlyArray<unknown> =>
  chainSections(rootOf(text))
    .flatMap(items)
    .map(({ value }) => value)

/** Gathers the chain into one list, `fallback_providers`, and gives that list's path. */
const gather = (start: string) => {
  const root = rootOf(start)
  const sections = chainSections(root)
  const list =
    sections.slice(0, 2).find(({ value }) => items({ path: [], value }).length > 0) ??
    section(root, "fallback_providers")
  let text = start
  // Quoted JSON, a lone map and an alias are written out as a list.
  const isList = Array.isArray(list.value) && isWrittenOut(text, list.path)
  if (!isList && items(list).length > 0)
    text = setValue(
      text,
      list.path,
      items(list).map(({ value }) => value)
    )
  for (const other of sections) {
    if (other.value === undefined || isDeepStrictEqual(other.path, list.path)) continue
    for (const { path, value } of items(other))
      text = appendItem(text, list.path, { value, typed: typedAt(start, path) })
    text = remove(text, other.path)
  }
  return { text, path: list.path }
}

/** The edit is kept only if the chain then reads as it should. */
const editChain = (
  home: string,
  wanted: (chain: ReadonlyArray<unknown>) => Result.Result<ReadonlyArray<unknown>, string>,
  change: (text: string, list: Node["path"]) => string
): Edit =>
  editConfig(home, [...chainKeys, "model"], (before) => {
    const chain = chainOf(before)
    return Result.flatMap(wanted(chain), (next) => {
      if (isDeepStrictEqual(next, chain)) return Result.succeed(before)
      const { text, path } = gather(before)
      const after = change(text, path)
      return isDeepStrictEqual(chainOf(after), next) ? Result.succeed(after) : Result.fail(BY_HAND)
    })
  })

/** Adds a fallback at the end of the chain, unless that very entry is there. */
export const addFallback = (home: string, choice: Choice): Edit => {
  const [value, problem] = [fieldsOf(choice), choiceProblem(choice)]
  const added = (chain: ReadonlyArray<unknown>) =>
    chain.some((entry) => isDeepStrictEqual(entry, value)) ? chain : [...chain, value]
  return editChain(
    home,
    (chain) => (problem === undefined ? Result.succeed(added(chain)) : Result.fail(problem)),
    (text, list) => appendItem(text, list, { value })
  )
}

/** Removes the fallback with this `Route.position`, which counts every declared entry from 0. */
export const removeFallback = (home: string, position: number): Edit =>
  editChain(
    home,
    (chain) =>
      position in chain
        ? Result.succeed(chain.toSpliced(position, 1))
        : Result.fail(`There is no fallback ${position + 1}.`),
    (text, list) => remove(text, [...list, position])
  )

export const clearFallbacks = (home: string): Edit =>
  editChain(
    home,
    () => Result.succeed([]),
    (text, list) => setValue(text, list, [])
  )
