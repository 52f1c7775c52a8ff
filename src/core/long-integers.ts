// `JSON.parse` rounds integers above 2^53, such as 64-bit ids, and Node 20 can neither show their digits nor write them.
// So they cross `JSON.parse` and `JSON.stringify` as marked strings.
import type { Json, JsonObject } from "./json.ts"

const MARK = `~${Math.random().toString(36).slice(2)}~`
const MARKED = new RegExp(`"${MARK}([^"]+)"`, "g")
/** An escape, a quote, or a number with more digits than a double is sure to keep. */
const TOKEN = /\\.|"|(?<![\de+-])-?[\d.]{16,}(?:e[+-]?\d+)?/gi
/** Spelt out, since V8 then skips through text six times faster than with `{16}`. */
const SIXTEEN_DIGITS = new RegExp(String.raw`\d`.repeat(16))

/** A quick test, which also takes digits within a string for a number. */
export const mayRound = (json: string): boolean => SIXTEEN_DIGITS.test(json)

/** Parses valid JSON, with its long numbers marked. Write the result with `writeMarked`. */
export const parseMarked = (json: string): Json => {
  let marked = ""
  let copied = 0
  let inString = false
  // `replace` would hold every match at once.
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    if (token === '"') inString = !inString
    else if (!inString) {
      marked += `${json.slice(copied, index)}"${MARK}${token}"`
      copied = index + token.length
    }
  }
  return JSON.parse((marked + json.slice(copied)).trim())
}

/** `JSON.stringify`, with marked strings written as the numbers they stand for. */
export const writeMarked = (value: unknown): string => {
  const json = JSON.stringify(value)
  return json.includes(MARK) ? json.replace(MARKED, "$1") : json
}

const isContainer = (value: Json | undefined): value is JsonObject => typeof value === "object" && value !== null

const isRounded = (value: Json | undefined) => typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER

/** Gives the same place in the marked copy. */
type Twin = () => Json | undefined

/** A hidden field, since a `WeakMap` slows down badly with millions of entries. */
const TWIN = Symbol("twin")

/** Says whether the value holds a rounded number. */
const link = (value: JsonObject, twin: Twin): boolean => {
  let rounded = false
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const child = value[key]
    if (isContainer(child) ? link(child, () => (twin() as JsonObject)[key]) : isRounded(child)) rounded = true
  }
  if (rounded) Object.defineProperty(value, TWIN, { value: twin })
  return rounded
}

/** Lets `exactText` work on any object within `parsed`. The text is parsed again only if that is asked for. */
export const keepDigits = <Parsed extends Json | undefined>(parsed: Parsed, json: string): Parsed => {
  let marked: Json | undefined
  if (isContainer(parsed) && mayRound(json)) link(parsed, () => (marked ??= parseMarked(json)))
  return parsed
}

/** An object's JSON with every digit, if parsing it rounded any. */
export const exactText = (object: JsonObject & { readonly [TWIN]?: Twin }): string | undefined => {
  const twin = object[TWIN]
  return twin && writeMarked(twin())
}
