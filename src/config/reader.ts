import * as Predicate from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { Path, Source } from "../home/source.ts"
import { nearest } from "../providers/registry.ts"
import type { Env } from "./config.ts"
import { inertKeys, snakeCase, valueSpellings } from "./spellings.ts"
import { braced, expand, unresolved, variable } from "./variables.ts"

/** A place in the config, and what stands there. */
export interface Node {
  readonly path: Path
  readonly value: unknown
}

export interface Reader {
  readonly source: Source
  readonly env: Env
  readonly warnings: Array<string>
}

type Leaf = Schema.Top & Schema.ConstraintDecoder<unknown>

export interface Block<A> {
  readonly values: A
  readonly origin: Readonly<Record<string, string>>
  readonly faults: Readonly<Record<string, string>>
  /** What stands under one of the block's `nested` keys. */
  readonly nested: (key: string) => Node
}

export interface BlockOptions {
  readonly spellings?: ReadonlyMap<string, string> | undefined
  /** Keys that the caller reads itself. */
  readonly nested?: ReadonlyArray<string> | undefined
  /** The block also holds keys that are not about routing, so an unknown one is no mistake. */
  readonly shared?: boolean | undefined
}

/** Going on without one of these would send the call somewhere else, or with another key. */
const essential = new Set(["provider", "model", "base_url", "api_key", "key_env", "key_cmd", "extra_headers"])

const booleans = new Map([
  ...["true", "yes", "on", "1"].map((word) => [word, true] as const),
  ...["false", "no", "off", "0"].map((word) => [word, false] as const)
])

export const isBlank = (value: unknown): boolean =>
  value === undefined || value === null || (typeof value === "string" && value.trim() === "")

export const isMapping = (value: unknown): value is Readonly<Record<string, unknown>> =>
  Predicate.isObject(value) && !Redacted.isRedacted(value)

/** `fallback_providers[0].model (config.yaml:7)` */
export const describe = (reader: Reader, path: Path): string => {
  const dotted = path
    .map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step))
    .join("")
  const line = reader.source.locate(path)
  return line === undefined ? dotted : `${dotted} (${line})`
}

export const warn = (reader: Reader, node: Node, complaint: string): void => {
  reader.warnings.push(`${describe(reader, node.path)} ${complaint}`)
}

/** The known key that an unknown one is a slip for. Any name for a chain counts, or the chain would be silently empty. */
export const meantKey = (key: string, known: ReadonlyArray<string>): string | undefined =>
  nearest(key, known) ??
  (/^fallbacks?(_(provider|model|chain)s?)?$/.test(key)
    ? (known.find((other) => other.startsWith("fallback_")) ?? "fallback_providers, at the top level")
    : undefined)

export const warnOfUnknownKey = (reader: Reader, node: Node, meant: string | undefined): void => {
  const fix = meant === undefined ? "Remove it, or check its indentation." : `Did you mean ${meant}?`
  warn(reader, node, `is not a known key, and is ignored. ${fix}`)
}

/** A list or a map that a command line stored as quoted JSON, or as Python prints it, is that list or map. */
const unquoted = (value: unknown): unknown =>
  typeof value === "string" && /^\s*[[{]/.test(value)
    ? Result.getOrElse(
        Result.try((): unknown => JSON.parse(value.includes('"') ? value : value.replaceAll("'", '"'))),
        () => value
      )
    : value

export const keysOf = (node: Node): ReadonlyArray<string> => (isMapping(node.value) ? Object.keys(node.value) : [])

export const child = (node: Node, key: string): Node => ({
  path: [...node.path, key],
  value: isMapping(node.value) && Object.hasOwn(node.value, key) ? unquoted(node.value[key]) : undefined
})

/** A map's keys and their nodes. Anything else that is not blank or empty gets a warning. */
export const members = (reader: Reader, node: Node): ReadonlyArray<readonly [string, Node]> => {
  if (isMapping(node.value)) return Object.keys(node.value).map((key) => [key, child(node, key)])
  if (!isBlank(node.value) && !(Array.isArray(node.value) && node.value.length === 0)) {
    warn(reader, node, "is ignored. Write it as indented key: value lines.")
  }
  return []
}

/**
 * A list's items. A lone value is a list of one, text with commas has lost its brackets, and a map with keys 0, 1, 2 is
 * what a `set list.0.key` command left.
 */
export const items = (node: Node): ReadonlyArray<Node> => {
  const { path } = node
  const isJoined = typeof node.value === "string" && /^[^[{]*,/.test(node.value)
  const value = isJoined ? node.value.split(",").map((item) => item.trim()) : node.value
  if (Array.isArray(value)) return value.map((item, index) => ({ path: [...path, index], value: unquoted(item) }))
  if (isMapping(value) && Object.keys(value).every((key) => /^\d+$/.test(key))) {
    return Object.keys(value).map((key) => child(node, key))
  }
  return isBlank(value) ? [] : [node]
}

const mapText = (value: unknown, change: (text: string) => string): unknown => {
  if (typeof value === "string") return change(value)
  if (Array.isArray(value)) return value.map((item) => mapText(item, change))
  if (!isMapping(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapText(item, change)]))
}

/** The value itself, then what its author may have meant by it: a quoted number, a word for true, a list of one. */
function* readings(reader: Reader, { path, value }: Node): Generator<unknown> {
  yield value
  if (typeof value === "string") {
    const word = snakeCase(value)
    yield* [word, valueSpellings.get(word), booleans.get(word), Number(value.replace(/[_,](?=\d{3})/g, "")), [value]]
  } else if (typeof value === "number" || typeof value === "boolean") {
    const text = reader.source.typed(path) ?? String(value)
    yield* readings(reader, { path, value: text })
  } else if (isMapping(value)) {
    const filled = Object.entries(value).filter(([, item]) => !isBlank(item))
    const asText = (key: string, item: unknown) =>
      typeof item === "object" ? item : (reader.source.typed([...path, key]) ?? String(item))
    yield Object.fromEntries(filled.map(([key, item]) => [key, typeof item === "string" ? item : asText(key, item)]))
  }
}

type Outcome<A> = { readonly value?: A; readonly fault?: string; readonly unset?: boolean }

const prepare = (reader: Reader, key: string, text: string): string => {
  // The shell expands a command's variables, and so keeps their values from being read as code.
  if (key === "key_cmd") return text.trim()
  if (key === "key_env") return text.trim().replace(/^\$\{?(\w+)\}?$/, "$1")
  if (key === "base_url" && /^(none|null)$/i.test(text)) return ""
  const written = key === "api_key" || key === "base_url" ? braced(text.trim()) : text
  return expand(written, (name) => variable(reader.env, name))
}

const decode = <S extends Leaf>(reader: Reader, node: Node, key: string, schema: S): Outcome<S["Type"]> => {
  let missing: string | undefined
  const prepared = mapText(node.value, (text) => {
    const expanded = prepare(reader, key, text)
    if (key !== "key_cmd") missing ??= unresolved(expanded)
    return expanded
  })
  const value = typeof prepared === "string" ? prepared.trim() : prepared
  if (isBlank(value)) return {}
  const fits = Schema.is(schema)
  const at = describe(reader, node.path)
  if (missing !== undefined) return { ...(fits(value) && { value }), fault: `${at} ${missing}`, unset: true }
  if (typeof value === "string" && /^[‘“]/.test(value)) {
    return { fault: `${at} is in curly quotes, which YAML takes as text. Use straight ones.` }
  }
  for (const reading of readings(reader, { path: node.path, value })) {
    if (reading !== undefined && fits(reading)) return { value: reading }
  }
  const refusal = Schema.decodeUnknownResult(schema)(value)
  const expected = Result.isFailure(refusal) ? refusal.failure.message.split("\n")[0] : undefined
  return { fault: `${at} is not valid. ${expected?.replace(" | undefined", "")}.` }
}

/** One value, or `undefined` with a warning if it cannot be used. */
export const readValue = <S extends Leaf>(reader: Reader, node: Node, schema: S): S["Type"] | undefined => {
  const { value, fault } = decode(reader, node, "", schema)
  if (fault === undefined) return value
  reader.warnings.push(`${fault} It is ignored.`)
  return undefined
}

/** Each key that has a value, under its main spelling. Of two spellings of one key, the first in the table wins. */
const spell = (reader: Reader, node: Node, spellings: ReadonlyMap<string, string> = new Map()): Map<string, Node> => {
  const order = [...spellings.keys()]
  const found = members(reader, node)
    .filter(([, { value }]) => !isBlank(value))
    .map(([written, member]) => ({ spelling: snakeCase(written), member }))
    .sort((a, b) => order.indexOf(a.spelling) - order.indexOf(b.spelling))
  const chosen = new Map<string, Node>()
  for (const { spelling, member } of found) {
    const key = spellings.get(spelling) ?? spelling
    const winner = chosen.get(key)
    if (winner === undefined) chosen.set(key, member)
    else if (winner.value !== member.value) {
      warn(reader, member, `is ignored, as ${winner.path.at(-1)} beside it sets the same thing. Remove one of them.`)
    }
  }
  return chosen
}

/** Reads a map by its schema, key by key, so that one bad value costs no more than itself. */
export const readBlock = <Fields extends Readonly<Record<string, Leaf>>>(
  reader: Reader,
  node: Node,
  { fields }: Schema.Struct<Fields>,
  { spellings, nested = [], shared = false }: BlockOptions = {}
): Block<Partial<Schema.Struct<Fields>["Type"]>> => {
  const values: Record<string, unknown> = {}
  const origin: Record<string, string> = {}
  const faults: Record<string, string> = {}
  const keys = spell(reader, node, spellings)
  for (const [key, member] of keys) {
    const schema = Object.hasOwn(fields, key) ? fields[key] : undefined
    if (nested.includes(key) || inertKeys.has(key)) continue
    if (schema === undefined) {
      const meant = meantKey(key, [...Object.keys(fields), ...nested, ...(spellings?.keys() ?? [])])
      if (meant !== undefined || !shared) warnOfUnknownKey(reader, member, meant)
      continue
    }
    const { value, fault, unset } = decode(reader, member, key, schema)
    if (fault !== undefined && !essential.has(key) && !(unset && key === "extra_body")) {
      reader.warnings.push(`${fault} It is ignored.`)
      continue
    }
    if (fault !== undefined) faults[key] = fault
    if (value !== undefined) values[key] = value
    origin[key] = describe(reader, member.path)
  }
  return {
    // Each value passed its own field's schema above.
    values: values as Partial<Schema.Struct<Fields>["Type"]>,
    origin,
    faults,
    nested: (key) => keys.get(key) ?? { path: [...node.path, key], value: undefined }
  }
}
