import { createHash, randomBytes } from "node:crypto"

/** Issues signatures that can be checked later with nothing stored, so memory stays flat under load. */
export interface Signer {
  readonly sign: (content: string, context?: string) => string
  /** `edited`: ours, but for other content. `moved`: ours, but from another context. */
  readonly check: (signature: string, content: string, context?: string) => "valid" | "foreign" | "edited" | "moved"
  /** A signer whose signatures are foreign to this one. */
  readonly scoped: (name: string) => Signer
}

// A multiple of four, so that three digests in a row are still base64.
const width = 16

const digest = (text: string): string => createHash("sha256").update(text).digest("base64").slice(0, width)

export const makeSigner = (seed: string = randomBytes(16).toString("hex")): Signer => {
  const issuer = (): string => digest(seed)
  return {
    sign: (content, context = "") => issuer() + digest(content) + digest(context),
    check: (signature, content, context = "") => {
      if (signature.length !== 3 * width || !signature.startsWith(issuer())) return "foreign"
      if (!signature.startsWith(digest(content), width)) return "edited"
      return signature.endsWith(digest(context)) ? "valid" : "moved"
    },
    scoped: (name) => makeSigner(`${seed} ${name}`)
  }
}
