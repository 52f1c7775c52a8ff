import { displayWidth } from "effect/cli/CliOutput"

const codes = { bold: 1, dim: 2, bad: 31, good: 32, warn: 33, accent: 36 }

/** Text and its look are kept apart until `render`, so that no text can bring escape codes of its own. */
export type Span = string | { readonly text: string; readonly tone: keyof typeof codes }
export type Line = Span | ReadonlyArray<Span>

export const bold = (text: string): Span => ({ text, tone: "bold" })
export const dim = (text: string): Span => ({ text, tone: "dim" })
export const bad = (text: string): Span => ({ text, tone: "bad" })
export const good = (text: string): Span => ({ text, tone: "good" })
export const warn = (text: string): Span => ({ text, tone: "warn" })
export const accent = (text: string): Span => ({ text, tone: "accent" })

/**
 * Removes every control character but tabs and line ends. Each is judged alone, so splitting an escape code between two
 * chunks gains nothing.
 */
const plain = (text: string): string => text.replace(/(?![\t\n]|\r\n)\p{Cc}/gu, "")

/** For a name or a cell: one line, which cannot turn the direction of the text after it. */
export const oneLine = (text: string): string => plain(text.replace(/\s+/g, " ")).replace(/\p{Bidi_Control}/gu, "")

const textOf = (span: Span) => (typeof span === "string" ? span : span.text)

const withText = (span: Span, text: string): Span => (typeof span === "string" ? text : { ...span, text })

export const render = (line: Line, colour: boolean): string =>
  [line]
    .flat()
    .map((span) =>
      colour && typeof span !== "string" ? `\x1b[${codes[span.tone]}m${plain(span.text)}\x1b[0m` : plain(textOf(span))
    )
    .join("")

/** A last column that would be narrower than this goes under its row. */
const NARROWEST_COLUMN = 24

/** Breaks a text between words. A word that is too long, such as a URL, stays whole. */
const folded = (text: string, width: number): ReadonlyArray<string> =>
  text.length <= width ? [text] : (text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, "g")) ?? [])

/** The last cell of a row, which starts at column `start`, folded so that the terminal does not break it mid-word. */
const fitted = (text: string, start: number, indent: number, columns: number): string => {
  const isBeside = columns - start >= Math.min(NARROWEST_COLUMN, text.length)
  const margin = isBeside ? start : indent + 4
  const lines = folded(text, Math.max(NARROWEST_COLUMN, columns - margin))
  return (isBeside ? lines : ["", ...lines]).join(`\n${" ".repeat(margin)}`)
}

/** Lines up cells by the width that they take on screen. */
export const table = (
  rows: ReadonlyArray<ReadonlyArray<Span>>,
  indent: string = "",
  columns: number = process.stdout.columns || Infinity
): ReadonlyArray<Line> => {
  const widths: Array<number> = []
  const measured = rows.map((row) =>
    row.slice(0, row.findLastIndex((cell) => textOf(cell) !== "") + 1).map((cell, column) => {
      const text = oneLine(textOf(cell))
      const width = displayWidth(text)
      widths[column] = Math.max(widths[column] ?? 0, width)
      return { cell, text, width }
    })
  )
  return measured.map((row) => {
    let start = indent.length
    const spans = row.flatMap(({ cell, text, width }, column) => {
      if (column === row.length - 1) return [withText(cell, fitted(text, start, indent.length, columns))]
      const room = (widths[column] ?? 0) + 2
      start += room
      return [withText(cell, text), " ".repeat(room - width)]
    })
    return [indent, ...spans]
  })
}
