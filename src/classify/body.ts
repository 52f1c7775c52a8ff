/** Takes a body of any shape apart into named values, so that no rule needs to know an envelope. */

/** A body up to this many characters is parsed. Of a longer one, only the two ends are read. */
const parseLimit = 256 * 1024
const endLength = 16 * 1024
const valueLimit = 2000
const nodeLimit = 1000
const depthLimit = 16
/** How many times a body may be wrapped in the message of another. */
const wrapLimit = 3

export interface Entry {
  /** In lower case. Bare text is named `message`, and the visible text of an HTML page `page`. */
  readonly name: string
  readonly value: string
  readonly depth: number
}

const messageName = /^(?:error_?)?(?:message|msg|description)$|^(?:errors?|details?|raw|status_msg|title)$/

/** Where providers hand back the request or the model's output, which may say anything. */
const echoName =
  /^(?:input|inputs|messages|prompt|flagged_input|failed_generation|content|delta|instructions|tools|output|request|links)$/

export const isMessage = (entry: Entry): boolean => messageName.test(entry.name)

export const isRecord = (value: unknown): value is Readonly<Record<string, unknown>> =>
  typeof value === "object" && value !== null

export const entriesOf = (body: string): ReadonlyArray<Entry> => {
  const text = body.trim()
  const payload = /^(?:event|data|id|error)?:/i.test(text) ? failingEvent(text.slice(-parseLimit)) : text
  if (/^<(?:[!?]|html|head|body|title|h1|div|p>)/i.test(payload)) return pageEntries(payload.slice(0, endLength))

  const entries: Array<Entry> = []
  let nodesLeft = nodeLimit

  const visit = (name: string, value: unknown, depth: number, wraps: number): void => {
    if (nodesLeft-- <= 0 || depth > depthLimit || echoName.test(name)) return
    if (Array.isArray(value)) {
      for (const item of value.slice(0, nodesLeft)) visit(name, item, depth, wraps)
    } else if (isRecord(value)) {
      // Bedrock names a stream's error by the key that holds it.
      if (name.endsWith("exception")) entries.push({ name: "type", value: name, depth })
      for (const key of Object.keys(value).slice(0, nodesLeft)) visit(key.toLowerCase(), value[key], depth + 1, wraps)
    } else if (typeof value === "string" && messageName.test(name)) {
      visitMessage(name, value, depth, wraps)
    } else if (typeof value === "string" || typeof value === "number") {
      entries.push({ name, value: shorten(String(value)), depth })
    }
  }

  /** Proxies paste the upstream's body into their own message, with words of their own around it. */
  const visitMessage = (name: string, message: string, depth: number, wraps: number): void => {
    const start = wraps < wrapLimit ? message.indexOf("{") : -1
    const end = message.lastIndexOf("}") + 1 || message.length
    const before = entries.length
    if (start >= 0) visit("", structureOf(message.slice(start, end), message.slice(start)), depth, wraps + 1)
    const wrapped = entries.slice(before).some(isMessage)
    if (!wrapped) entries.length = before
    const own = wrapped ? `${message.slice(0, start)} ${message.slice(end)}` : message
    entries.push({ name, value: shorten(own), depth })
  }

  visit("message", /^(?:[{"]|\[\s*[{["\]])/.test(payload) ? structureOf(payload, payload) : ends(payload), 0, 0)
  return entries
}

const shorten = (text: string): string => ends(text.trim()).replace(/\s+/g, " ").slice(0, valueLimit)

const ends = (text: string): string =>
  text.length > 2 * endLength ? `${text.slice(0, endLength)}\n${text.slice(-endLength)}` : text

const parse = (json: string): unknown => {
  try {
    return json.length > parseLimit ? undefined : JSON.parse(json)
  } catch {
    return undefined
  }
}

/** No closing quote is asked for, so a value that was cut short still matches, and no match is ever given up. */
const pair = /["']([\w-]{1,64})["']\s{0,8}:\s{0,8}(?:"((?:[^"\\]|\\.)*)|'((?:[^'\\]|\\.)*)|(\d[\d.]*))/g

/** JSON, or else the pairs that can be picked out of cut JSON or a Python repr. */
const structureOf = (json: string, text: string): unknown =>
  parse(json) ??
  Array.from(ends(text).matchAll(pair), ([, name = "", double, single, number]) => {
    const value = double ?? single ?? number ?? ""
    return { [name]: parse(`"${value}"`) ?? value.replace(/\\(.)/g, (_, escaped) => (escaped === "n" ? " " : escaped)) }
  })

/** The data of the last event that reports a failure, or else of the last event. */
const failingEvent = (stream: string): string => {
  const events = stream
    .split(/\r?\n\r?\n/)
    .slice(-nodeLimit)
    .filter((event) => /^(?:data|error):(?! ?\[done\])/im.test(event))
  const event = events.findLast((text) =>
    /^(?:event: ?)?error|"error" ?: ?[{"]|"(?:error|response\.failed)"[,}]/im.test(text)
  )
  return Array.from((event ?? events.at(-1) ?? "").matchAll(/^(?:data|error):(.*)/gim), ([, data]) => data)
    .join("\n")
    .trim()
}

const references: Readonly<Record<string, string>> = { amp: "&", quot: '"', "#39": "'", "#x27": "'" }

export const withoutMarkup = (html: string): string =>
  html
    .replace(/<(script|style)\b[^]*?(?:<\/\1>|$)/gi, " ")
    .replace(
      /<(?:[!?/]|(?:html|head|body|title|meta|link|center|div|span|pre|img|ins|h\d|[bh]r|[abip])(?=[\s>/]))[^<>]*>?/gi,
      " "
    )
    .replace(/&(amp|quot|nbsp|#39|#x27);/g, (_, name: string) => references[name] ?? " ")

/** A page's title is its message. The rest is boilerplate that names every fault a visitor might have. */
const pageEntries = (html: string): ReadonlyArray<Entry> => [
  { name: "title", value: shorten(/<(?:title|h1|pre|message)\b[^<>]*>([^<]*)/i.exec(html)?.[1] ?? ""), depth: 0 },
  { name: "page", value: shorten(withoutMarkup(html).replace(/<[^<>]*>/g, " ")), depth: 0 }
]
