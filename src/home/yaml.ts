import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { basename } from "node:path"
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml"
import type { Document, ErrorCode, Pair, YAMLMap } from "yaml"
import { ConfigError } from "../core/errors.ts"
import type { Path, Source } from "./source.ts"

const MAX_ALIASES = 1000
const MAX_DEPTH = 64

const INDENTATION = "the indentation is wrong, or a value that holds a colon and a space needs quotes"
const NO_BREAK = "a non-breaking space, as copied from a web page, stands where a plain one must. Type it again"
const NEEDS_QUOTES = "a value starts with a character that YAML reserves. Put it in quotes"

/** The parser's own messages quote the file, and the part they quote may be a key. */
const causes: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "a tab is used for indentation. Use spaces",
  BAD_INDENT: "the indentation is wrong, or a bracket is not closed",
  BLOCK_AS_IMPLICIT_KEY: INDENTATION,
  MULTILINE_IMPLICIT_KEY: "a key has no colon and space after it, or the indentation is wrong",
  MISSING_CHAR: "a closing quote, a bracket, a comma, a dash or a key's colon is missing, or the indentation is wrong",
  BAD_DQ_ESCAPE: "a backslash inside double quotes is not a valid escape. Use single quotes",
  BAD_SCALAR_START: NEEDS_QUOTES,
  TAG_RESOLVE_FAILED: NEEDS_QUOTES,
  MULTIPLE_DOCS: "a second document starts here. Remove the --- line",
  RESOURCE_EXHAUSTION: `it is nested more than ${MAX_DEPTH} levels deep`,
  UNEXPECTED_TOKEN: "something unexpected stands here. Check the indentation, and quote a value with brackets or ${...}"
}

interface Flaw {
  readonly offset: number
  readonly cause: string
}

export const keyOf = (pair: Pair): string => (isScalar(pair.key) ? (pair.key.source ?? String(pair.key.value)) : "")

const startOf = (node: unknown): number => (isNode(node) ? (node.range?.[0] ?? 0) : 0)

/** What parses but cannot be used. The parser's own check for repeated keys takes quadratic time. */
const findFlaw = (document: Document): Flaw | undefined => {
  const anchors = new Map<string, unknown>()
  let aliases = 0
  let flaw: Flaw | undefined
  const stop = (node: unknown, cause: string) => {
    flaw = { offset: startOf(node), cause }
    return visit.BREAK
  }
  visit(document, {
    Alias: (_, alias, parents) => {
      const target = anchors.get(alias.source)
      if (target === undefined) return stop(alias, "an alias has no anchor above it. Quote a value that starts with *")
      if (parents.some((parent) => parent === target)) return stop(alias, "an alias refers to the block it is in")
      return ++aliases > MAX_ALIASES ? stop(alias, `it has more than ${MAX_ALIASES} aliases`) : undefined
    },
    Value: (_, node, parents) => {
      if (node.anchor !== undefined) anchors.set(node.anchor, node)
      if (parents.length > 2 * MAX_DEPTH) return stop(node, `it is nested more than ${MAX_DEPTH} levels deep`)
      const seen = new Set<string>()
      for (const pair of isMap(node) ? node.items : []) {
        const key = keyOf(pair)
        if (/^-?\u00a0|:\u00a0/.test(key)) return stop(pair.key, NO_BREAK)
        if (seen.has(key) && key !== "<<") return stop(pair.key, `the key "${key}" is a duplicate. Keep one of the two`)
        seen.add(key)
      }
      return undefined
    }
  })
  return flaw
}

/** Finds the deepest key or item on a path. What an alias or a merge brought in is placed where it was brought in. */
const makeFinder = (document: Document) => {
  const indexes = new Map<YAMLMap, Map<string, Pair>>()
  const pairIn = (map: YAMLMap, key: string) => {
    const index = indexes.get(map) ?? new Map(map.items.map((pair) => [keyOf(pair), pair]))
    indexes.set(map, index)
    return index.get(key)
  }
  return (path: Path): { readonly mark: unknown; readonly node: unknown } => {
    let mark: unknown
    let node: unknown = document.contents
    for (const step of path) {
      const pair: Pair | undefined = isMap(node) ? pairIn(node, String(step)) : undefined
      node = isSeq(node) ? node.items[Number(step)] : pair?.value
      mark = pair?.key ?? node ?? mark
    }
    return { mark, node }
  }
}

/** Parses `config.yaml` or a `provider.yaml`. */
export const parseYaml = (text: string, file: string): Result.Result<Source, ConfigError> => {
  const lineCounter = new LineCounter()
  const lineAt = (offset: number) => Math.max(1, lineCounter.linePos(offset).line)
  const broken = ({ offset, cause }: Flaw) => {
    const line = lineAt(offset)
    return Result.fail(new ConfigError({ file, line, message: `${file}, line ${line}: ${cause}.` }))
  }
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const
  // YAML counts a lone CR as a line break and the parser does not, so one comment would swallow the file.
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), options)
  const [error] = document.errors
  if (error) {
    const pasted = /^ *\u00a0|[:-]\u00a0/m.exec(text)
    const flaw = { offset: error.pos[0], cause: causes[error.code] ?? "this is not valid YAML" }
    return broken(pasted ? { offset: pasted.index, cause: NO_BREAK } : flaw)
  }
  const flaw = findFlaw(document)
  if (flaw) return broken(flaw)

  const converted = Result.try((): unknown => document.toJS({ maxAliasCount: MAX_ALIASES + 1 }))
  if (Result.isFailure(converted)) {
    const tooMany = converted.failure instanceof ReferenceError
    const cause = tooMany ? `its aliases expand more than ${MAX_ALIASES} times` : "a << merge names what is not a map"
    return Result.fail(new ConfigError({ file, message: `${file}: ${cause}.` }))
  }
  const value = converted.success
  if (value !== null && !Predicate.isObject(value)) {
    return broken({
      offset: startOf(document.contents),
      cause: 'expected keys, as in "key: value", each with a space after its colon'
    })
  }
  const find = makeFinder(document)
  return Result.succeed({
    value,
    locate: (path) => {
      const { mark } = find(path)
      return mark === undefined ? undefined : `${basename(file)}:${lineAt(startOf(mark))}`
    },
    typed: (path) => {
      const { node } = find(path)
      return isScalar(node) ? node.source : undefined
    }
  })
}
