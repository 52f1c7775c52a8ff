/** Claude's redacted thinking is sealed as this followed by its data, and other thinking as the bare signature. */
export const redactedPrefix = "redacted:"

export const redactedDataOf = (seal: string): string | undefined =>
  seal.startsWith(redactedPrefix) ? seal.slice(redactedPrefix.length) : undefined

/** What Gemini takes in place of a signature on a call that another model made. */
export const unsignedCall = "skip_thought_signature_validator"
