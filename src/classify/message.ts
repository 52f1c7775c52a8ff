import { type Entry, isMessage, withoutMarkup } from "./body.ts"

const lengthLimit = 1000

/** One line with no markup or control characters. The cut never splits a word, so that a key stays whole to redact. */
export const readable = (text: string): string => {
  const line = withoutMarkup(text.slice(0, 2 * lengthLimit))
    .replace(/[\s\p{Cc}\p{Cf}\p{Cs}]+/gu, " ")
    .trim()
  if (line.length <= lengthLimit && text.length < 2 * lengthLimit) return line
  const kept = /^.*[^!-~\p{Cs}]/u.exec(line.slice(0, lengthLimit - 1))?.[0].trimEnd()
  return kept === undefined ? "" : `${kept}…`
}

const rank = ({ name, depth }: Entry): number => (name === "title" ? -1 : depth)

/** The innermost message, since each wrapper says less than what it wraps. */
export const messageOf = (entries: ReadonlyArray<Entry>, status: number): string => {
  const [best] = entries
    .filter((entry) => isMessage(entry) && entry.value !== "")
    .toSorted((a, b) => rank(b) - rank(a) || b.value.length - a.value.length)
  const code = entries.findLast(({ name }) => name === "code" || name === "type")
  const location = entries.filter(({ name }) => name === "loc").map(({ value }) => value)
  // Pydantic's "Field required" means nothing without the field.
  const where = best?.name === "msg" && location.length > 0 ? ` (${location.join(" ")})` : ""
  return readable((best ?? code)?.value.concat(where) ?? "") || `The provider answered HTTP ${status} with no message.`
}
