import { createHash } from "node:crypto"

/** The first hex digits of a text's SHA-256. */
export const fingerprint = (text: string, digits: number = 16): string =>
  createHash("sha256").update(text).digest("hex").slice(0, digits)
