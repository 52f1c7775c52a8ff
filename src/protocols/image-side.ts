/** A JPEG's frame header follows its metadata, which rarely passes a few hundred kilobytes. */
const jpegHeadLength = 512 * 1024

const isFrameHeader = (marker: number): boolean => marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker)

const jpegSide = (bytes: Buffer): number => {
  for (let at = 2; at + 9 <= bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    if (isFrameHeader(bytes.readUInt8(at + 1))) return Math.max(bytes.readUInt16BE(at + 5), bytes.readUInt16BE(at + 7))
  }
  return 0
}

/** The longer side in pixels, as the header of a PNG or a JPEG states it. Zero if that is not known. */
export const longerSide = (mediaType: string, base64: string): number => {
  if (mediaType === "image/jpeg") return jpegSide(Buffer.from(base64.slice(0, jpegHeadLength), "base64"))
  const head = Buffer.from(base64.slice(0, 32), "base64")
  const isPng = head.length === 24 && head.toString("latin1", 12, 16) === "IHDR"
  return isPng ? Math.max(head.readUInt32BE(16), head.readUInt32BE(20)) : 0
}
