/** Far deeper than any tool's schema, and far short of what overflows the stack when the request is written out. */
export const MAX_NESTING = 200

const QUOTE = 0x22
const BACKSLASH = 0x5c

const closingQuote = (text: string, opening: number): number => {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++
    if (backslashes % 2 === 0) return at
  }
  return text.length
}

/** Looks at the text, because parsing megabytes of brackets is itself slow. */
export const nestsTooDeep = (json: string): boolean => {
  if (json.length <= MAX_NESTING) return false
  let depth = 0
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at)
    if (code === QUOTE) at = closingQuote(json, at)
    else if (code === 0x5d || code === 0x7d) depth--
    else if ((code === 0x5b || code === 0x7b) && ++depth > MAX_NESTING) return true
  }
  return false
}
