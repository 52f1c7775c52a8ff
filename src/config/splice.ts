/** Edits to YAML text that leave every other byte alone. Printing a document again would reformat all of it. */
import { isCollection, isMap, isNode, isPair, isScalar, isSeq, parseDocument, stringify } from "yaml"
import type { Pair, YAMLMap, YAMLSeq } from "yaml"
import type { Path } from "../home/source.ts"
import { keyOf } from "../home/yaml.ts"

type Collection = YAMLMap | YAMLSeq
type Span = readonly [start: number, end: number]

/** A value, and its lines as they were typed if it is being moved with its comments. */
export interface Piece {
  readonly value: unknown
  readonly typed?: string | undefined
}

const memberOf = (node: unknown, step: Path[number]): unknown => {
  if (isSeq(node)) return node.items[Number(step)]
  return isMap(node) ? node.items.find((pair) => keyOf(pair) === step) : undefined
}

const nodeAt = (text: string, path: Path): unknown =>
  path.reduce<unknown>(
    (node, step) => {
      const member = memberOf(node, step)
      return isPair(member) ? member.value : member
    },
    parseDocument(text, { uniqueKeys: false }).contents
  )

/** Whether a list or a map is written out at a path, rather than quoted or brought in by an alias. */
export const isWrittenOut = (text: string, path: Path): boolean => isCollection(nodeAt(text, path))

const startOf = (member: unknown): number =>
  isPair(member) ? startOf(member.key) : isNode(member) ? (member.range?.[0] ?? 0) : 0

/** The end of the last value in it. A block's own range runs on over the comments below. */
const endOf = (member: unknown): number => {
  if (isPair(member)) return Math.max(endOf(member.key), endOf(member.value))
  if (isCollection(member) && !member.flow) return endOf(member.items.at(-1))
  return isNode(member) ? (member.range?.[1] ?? 0) : 0
}

const newlineOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n")

const lineStart = (text: string, offset: number): number =>
  Math.max(text.slice(0, offset).lastIndexOf("\n") + 1, text.startsWith("\ufeff") ? 1 : 0)

const lineEnd = (text: string, offset: number): number => text.indexOf("\n", offset - 1) + 1 || text.length

const columnOf = (text: string, offset: number): number => offset - lineStart(text, offset)

const replace = (text: string, [start, end]: Span, by: string): string => text.slice(0, start) + by + text.slice(end)

const asBlock = (value: unknown): string => stringify(value, { lineWidth: 0, version: "1.1" }).trimEnd()

const insertLines = (text: string, offset: number, lines: string, column: number): string => {
  const newline = newlineOf(text)
  const indented = lines.split("\n").map((line) => (line === "" ? "" : " ".repeat(column) + line) + newline)
  const isAtLineStart = lineStart(text, offset) === offset
  return replace(text, [offset, offset], (isAtLineStart ? "" : newline) + indented.join(""))
}

const append = (text: string, collection: Collection, inFlow: string, inBlock: string): string => {
  const last = collection.items.at(-1)
  if (!collection.flow)
    return insertLines(text, lineEnd(text, endOf(last)), inBlock, columnOf(text, startOf(collection)))
  const offset = last === undefined ? startOf(collection) + 1 : endOf(last)
  return replace(text, [offset, offset], (last === undefined ? "" : ", ") + inFlow)
}

const nest = (path: Path, value: unknown): unknown => path.reduceRight((inner, key) => ({ [key]: inner }), value)

const replaceValue = (text: string, map: YAMLMap, pair: Pair, value: unknown): string => {
  // `{provider, ...}` has no colon of its own, and the next one is another key's.
  if (pair.value === null) return replace(text, [endOf(pair), endOf(pair)], `: ${JSON.stringify(value)}`)
  const afterColon = text.indexOf(":", endOf(pair.key)) + 1
  const end = Math.max(afterColon, endOf(pair.value))
  const isBlank = startOf(pair.value) === endOf(pair.value)
  const span: Span = [afterColon, isBlank ? afterColon : afterColon + text.slice(afterColon, end).trimEnd().length]
  const isInline = typeof value !== "object" || (Array.isArray(value) && value.length === 0)
  if (map.flow) return replace(text, span, ` ${JSON.stringify(value)}`)
  if (isInline && isScalar(pair.value) && !isBlank) return replace(text, [startOf(pair.value), span[1]], asBlock(value))
  if (isInline) return replace(text, span, ` ${asBlock(value)}`)
  const emptied = replace(text, span, "")
  return insertLines(emptied, lineEnd(emptied, afterColon), asBlock(value), columnOf(text, startOf(pair)) + 2)
}

/** Sets the key at a path, making the maps above it if need be. */
export const setValue = (text: string, path: Path, value: unknown): string => {
  const [above, key] = [path.slice(0, -1), path.at(-1)]
  if (key === undefined) return insertLines(text, text.length, asBlock(value), 0)
  const map = nodeAt(text, above)
  if (!isMap(map)) return setValue(text, above, nest([key], value))
  const pair = memberOf(map, key)
  if (isPair(pair)) return replaceValue(text, map, pair, value)
  return append(text, map, `${JSON.stringify(key)}: ${JSON.stringify(value)}`, asBlock({ [key]: value }))
}

/** Adds to the end of a list, making it if there is none. */
export const appendItem = (text: string, path: Path, { value, typed = asBlock(value) }: Piece): string => {
  const list = nodeAt(text, path)
  const item = `- ${typed.replace(/\n(?!\n)/g, "\n  ")}`
  if (isSeq(list) && list.items.length > 0) return append(text, list, JSON.stringify(value), item)
  const made = setValue(text, path, [value])
  const fresh = nodeAt(made, path)
  if (!isSeq(fresh) || fresh.flow) return made
  const span: Span = [lineStart(made, startOf(fresh)), lineEnd(made, endOf(fresh))]
  return insertLines(replace(made, span, ""), span[0], item, columnOf(made, startOf(fresh)))
}

/** The lines of the block map at a path, with their comments and without their indentation. */
export const typedAt = (text: string, path: Path): string | undefined => {
  const node = nodeAt(text, path)
  if (!isMap(node) || node.flow) return undefined
  const indentation = new RegExp(`\\r?\\n {0,${columnOf(text, startOf(node))}}`, "g")
  return text
    .slice(startOf(node), lineEnd(text, endOf(node)))
    .trimEnd()
    .replace(indentation, "\n")
}

/** Takes a member and one comma from between brackets. The comments around it stay. */
const removeFromFlow = (text: string, member: unknown, before: unknown): string => {
  const [start, end] = [startOf(member), endOf(member)]
  const [toComma, between = ""] = /^((?:\s|#.*\r?\n)*),[ \t]*/.exec(text.slice(end)) ?? [""]
  const isLast = toComma === "" && before !== undefined
  if (isLast && !text.slice(endOf(before), start).includes("#")) return replace(text, [endOf(before), end], "")
  const removed = replace(text, [start, end + toComma.length], between.includes("#") ? between : "")
  const line: Span = [lineStart(removed, start), lineEnd(removed, start + 1)]
  return removed.slice(...line).trim() === "" ? replace(removed, line, "") : removed
}

/** Removes the key or the item at a path, if it is written there. A list that loses its last item becomes `[]`. */
export const remove = (text: string, path: Path): string => {
  const collection = nodeAt(text, path.slice(0, -1))
  const member = memberOf(collection, path.at(-1) ?? "")
  if (!isCollection(collection) || member === undefined) return text
  if (isSeq(collection) && collection.items.length === 1) return setValue(text, path.slice(0, -1), [])
  const members: ReadonlyArray<unknown> = collection.items
  if (collection.flow) return removeFromFlow(text, member, members[members.indexOf(member) - 1])
  // An item's dash may stand on a line above its first key.
  let start = lineStart(text, startOf(member))
  const column = columnOf(text, startOf(collection))
  while (isSeq(collection) && text[start + column] !== "-" && start > startOf(collection))
    start = lineStart(text, start - 1)
  return replace(text, [start, lineEnd(text, endOf(member))], "")
}

/** Turns the key at a path into a comment. A comment would swallow a closing brace, so it goes above the outermost. */
export const commentOut = (text: string, path: Path): string => {
  const above = path.map((_, depth) => nodeAt(text, path.slice(0, depth)))
  const pair = memberOf(above.at(-1), path.at(-1) ?? "")
  if (!isPair(pair)) return text
  const braces = above.find((node) => isCollection(node) && node.flow)
  if (braces === undefined) {
    const span: Span = [lineStart(text, startOf(pair)), lineEnd(text, endOf(pair))]
    return replace(text, span, text.slice(...span).replace(/^ *(?=.*\S)/gm, "$&# "))
  }
  const comment = text
    .slice(startOf(pair), endOf(pair))
    .replaceAll("\r\n", "\n")
    .replace(/^(?=.)/gm, "# ")
  const line = lineStart(text, startOf(braces))
  return insertLines(remove(text, path), line, comment, text.slice(line).search(/[^ ]/))
}
