import * as Prompt from "effect/ai/Prompt"

const blankText = Prompt.textPart({ text: "" })
const blankSystem = Prompt.systemMessage({ content: "" })
const blankUser = Prompt.userMessage({ content: [] })
const blankAssistant = Prompt.assistantMessage({ content: [] })

const plainMessage = (raw: Prompt.MessageEncoded | undefined): Prompt.Message | undefined => {
  if (typeof raw?.content !== "string" || raw.options !== undefined) return undefined
  if (raw.role === "system") return { ...blankSystem, content: raw.content }
  const content = [{ ...blankText, text: raw.content }]
  if (raw.role === "user") return { ...blankUser, content }
  return raw.role === "assistant" ? { ...blankAssistant, content } : undefined
}

/**
 * A list of `{ role, content }` strings as a `Prompt`. Decoding those through their Schema is a third of the cost of a
 * long conversation, and finds nothing. Anything else is left for Effect to decode.
 */
export const plainPrompt = (input: Prompt.RawInput): Prompt.RawInput => {
  if (!Array.isArray(input)) return input
  const messages = Array.from(input, plainMessage)
  return messages.every((message) => message !== undefined) ? Prompt.fromMessages(messages) : input
}
