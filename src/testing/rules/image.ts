import type { JsonObject } from "../../core/json.ts"
import { string } from "../json.ts"
import type { Verdict } from "./rule.ts"

const magicNumbers: Readonly<Record<string, string>> = {
  "image/jpeg": "\xff\xd8\xff",
  "image/png": "\x89PNG",
  "image/gif": "GIF8",
  "image/webp": "RIFF"
}

/** PNG and GIF state their size at a fixed place. The other formats are not measured. */
const longestSide = (type: string, head: Buffer): number => {
  if (type === "image/png" && head.length >= 24) return Math.max(head.readUInt32BE(16), head.readUInt32BE(20))
  return type === "image/gif" && head.length >= 10 ? Math.max(head.readUInt16LE(6), head.readUInt16LE(8)) : 0
}

/** Claude's checks on the `source` of an image block. */
export const badImage = (source: JsonObject, limits: { megabytes: number; pixels: number }): Verdict => {
  if (source.type !== "base64") return undefined
  const type = string(source.media_type)
  const data = string(source.data)
  const magic = magicNumbers[type]
  const head = Buffer.from(data.slice(0, 32), "base64")
  if (magic === undefined)
    return `image.source.base64.media_type: Input should be ${Object.keys(magicNumbers).join(", ")}`
  if (!head.toString("latin1").startsWith(magic)) return `Image does not match the provided media type ${type}`
  if (data.length > limits.megabytes * 2 ** 20) return `image exceeds ${limits.megabytes} MB maximum`
  return (
    longestSide(type, head) > limits.pixels &&
    `At least one of the image dimensions exceed max allowed size: ${limits.pixels} pixels`
  )
}
