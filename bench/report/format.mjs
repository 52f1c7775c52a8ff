const names = {
  locum: "Locum",
  langchain: "LangChain",
  portkey: "Portkey",
  node: "empty Node",
  openai: "plain `openai`"
}

export const nameOf = (subject) => names[subject] ?? subject

const digits = (value) => (Math.abs(value) >= 100 ? value.toFixed(0) : value.toFixed(Math.abs(value) >= 10 ? 1 : 2))

/** A median, and the range if there is one. Microseconds become milliseconds from a thousand up. */
export const figure = ({ median, min = median, max = median }, unit = "µs") => {
  const [scale, shown] = unit === "µs" && median >= 1_000 ? [1_000, "ms"] : [1, unit]
  const range = min === max ? "" : ` (${digits(min / scale)}–${digits(max / scale)})`
  return `${digits(median / scale)} ${shown}${range}`
}

export const times = (ratio) => `${ratio.toFixed(2)}×`

/** Padded, so that it reads in a terminal too. A column with nothing in it is left out. */
export const markdownTable = (rows) => {
  const heads = [...new Set(rows.flatMap(Object.keys))].filter((head) => rows.some((row) => row[head]))
  const widths = heads.map((head) => Math.max(head.length, ...rows.map((row) => (row[head] || "").length)))
  const line = (cells) => `| ${cells.map((cell, index) => (cell || "").padEnd(widths[index])).join(" | ")} |`
  const rule = widths.map((width) => "-".repeat(width))
  return [heads, rule, ...rows.map((row) => heads.map((head) => row[head]))].map(line).join("\n")
}
