import type * as LanguageModel from "effect/ai/LanguageModel"
import * as Prompt from "effect/ai/Prompt"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"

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

/** A list of `{ role, content }` strings as a `Prompt`. Anything else is left for Effect to decode. */
export const plainPrompt = (input: Prompt.RawInput): Prompt.RawInput => {
  if (!Array.isArray(input)) return input
  const messages = Array.from(input, plainMessage)
  return messages.every((message) => message !== undefined) ? Prompt.fromMessages(messages) : input
}

type Options = { readonly prompt: Prompt.RawInput }

/** Decoding plain messages through their Schema is a third of the cost of a long conversation, and finds nothing. */
export const withPlainPrompts = (model: LanguageModel.LanguageModel): LanguageModel.LanguageModel => {
  // The methods are overloaded, and this changes none of their types.
  const ahead = <Method, Result>(method: Method, suspend: (run: () => Result) => Result) =>
    ((options: Options) =>
      suspend(() =>
        (method as (options: Options) => Result)({ ...options, prompt: plainPrompt(options.prompt) })
      )) as Method
  return {
    ...model,
    generateText: ahead(model.generateText, Effect.suspend<unknown, unknown, unknown>),
    generateObject: ahead(model.generateObject, Effect.suspend<unknown, unknown, unknown>),
    streamText: ahead(model.streamText, Stream.suspend<unknown, unknown, unknown>)
  }
}
