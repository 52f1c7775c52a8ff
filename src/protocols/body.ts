import { stringify } from "./json.ts"

const MAX_KEPT_BYTES = 8 * 1024 * 1024
const MAX_BYTES_PER_UNIT = 3
const BATCH = 16

/** Kept between calls, because fresh memory costs more to get than to fill. */
let scratch = Buffer.alloc(0)

/**
 * A request's body as UTF-8. Its lists are written a few items at a time: one string of a long conversation would be
 * costly to allocate, and a single emoji would double its size.
 */
export const encodeBody = (body: object): Uint8Array => {
  let bytes = scratch
  let size = 0
  const write = (text: string) => {
    const needed = size + text.length * MAX_BYTES_PER_UNIT
    if (needed > bytes.length) bytes = Buffer.concat([bytes.subarray(0, size)], Math.max(needed, 2 * size))
    size += bytes.write(text, size)
  }

  let text = "{"
  let comma = ""
  for (const name in body) {
    const value: unknown = body[name as keyof typeof body]
    if (value === undefined) continue
    text += `${comma}${stringify(name)}:`
    comma = ","
    if (Array.isArray(value) && value.length > BATCH) {
      for (let from = 0; from < value.length; from += BATCH) {
        write(from === 0 ? `${text}[` : ",")
        write(stringify(value.slice(from, from + BATCH)).slice(1, -1))
      }
      text = "]"
    } else text += stringify(value)
  }
  write(`${text}}`)
  if (bytes.length > MAX_KEPT_BYTES) return bytes.subarray(0, size)
  scratch = bytes
  return Buffer.from(bytes.subarray(0, size))
}
