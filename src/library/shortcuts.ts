import type * as LanguageModel from "effect/ai/LanguageModel"
import * as Prompt from "effect/ai/Prompt"
import * as Tool from "effect/ai/Tool"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { plainPrompt } from "./plain-prompt.ts"

interface Options {
  readonly prompt: Prompt.RawInput
  readonly toolkit?: unknown
  readonly toolCallValidation?: unknown
}

/**
 * With no toolkit, Effect builds its response decoder anew for every call, which is a sixth of a small call's cost. With
 * one it keeps the decoder. This one's tool is never offered.
 */
const noTools = {
  toolkit: { tools: { unused: Tool.make("unused") } },
  toolChoice: { oneOf: [] },
  disableToolCallResolution: true
}

/** A tool's message may hold an approval, which Effect treats differently when there is a toolkit. */
const isFreeOfTools = ({ prompt, toolkit, toolCallValidation }: Options) =>
  toolkit === undefined &&
  toolCallValidation === undefined &&
  (typeof prompt === "string" || (Prompt.isPrompt(prompt) && prompt.content.every(({ role }) => role !== "tool")))

const cheaper = (given: Options): Options => {
  const options = Object.assign({}, given, { prompt: plainPrompt(given.prompt) })
  return isFreeOfTools(options) ? Object.assign(options, noTools) : options
}

/** Puts each call to Effect in the form that costs it least. The request and the response are the same. */
export const withShortcuts = (model: LanguageModel.LanguageModel): LanguageModel.LanguageModel => {
  // The methods are overloaded, and this changes none of their types.
  const ahead = <Method, Result>(method: Method, suspend: (run: () => Result) => Result) =>
    ((options: Options) => suspend(() => (method as (options: Options) => Result)(cheaper(options)))) as Method
  return {
    ...model,
    generateText: ahead(model.generateText, Effect.suspend<unknown, unknown, unknown>),
    generateObject: ahead(model.generateObject, Effect.suspend<unknown, unknown, unknown>),
    streamText: ahead(model.streamText, Stream.suspend<unknown, unknown, unknown>)
  }
}
