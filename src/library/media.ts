import type * as Prompt from "effect/ai/Prompt"
import type { Media } from "../core/request.ts"
import { decodeText, isInlineText } from "../protocols/hand-off/media.ts"

const DATA_URL = /^data:[^,]{0,200}?(;base64)?,/
const ADDRESS = /^(https?|gs|s3):\/\/\S+$/i
/** Only the opening is checked, as a file may be megabytes long. */
const BASE64 = /^[\w+/\r\n-]*={0,2}\s*$/
const OPENING = 1_000

/** Throws if the data is nothing that a provider could read, such as a path. */
export const mediaOf = ({ mediaType, data, fileName }: Prompt.FilePart): Media => ({
  type: "media",
  mediaType,
  fileName,
  data: data instanceof Uint8Array ? encode(data) : readText(data, mediaType)
})

const encode = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64")

const readText = (data: string | URL, mediaType: string): string | URL => {
  const text = String(data)
  const [prefix, isBase64] = DATA_URL.exec(text) ?? []
  if (prefix)
    return isBase64 ? text.slice(prefix.length) : encode(Buffer.from(decodeURIComponent(text.slice(prefix.length))))
  if (ADDRESS.test(text)) return new URL(text)
  const looksEncoded = BASE64.test(text.slice(0, OPENING))
  // Effect's own providers take a text file's string as its text.
  if (isInlineText({ type: "media", mediaType, data }))
    return looksEncoded && !isWords(text) ? text : encode(Buffer.from(text))
  if (looksEncoded) return text
  throw new Error(`A file of type ${mediaType} must be bytes, base64 or a web address. Read a local file first`)
}

/** Words with no punctuation pass for base64, but are short and decode to nonsense. */
const isWords = (text: string) => !/^\S{40}/.test(text) && decodeText(text).includes("\uFFFD")
