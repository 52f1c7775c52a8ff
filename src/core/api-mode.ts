export const apiModes = [
  "chat_completions",
  "anthropic_messages",
  "codex_responses",
  "gemini_native",
  "bedrock_converse",
  "acp"
] as const

/** A wire protocol. */
export type ApiMode = (typeof apiModes)[number]
