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
 * one it keeps the decoder. This one's tool is never offered, and is a provider's because those need no codecs.
 */
const noTools = {
  toolkit: {
    tools: { unused: Tool.providerDefined({ id: "locum.unused", customName: "unused", providerName: "unused" })() }
  },
  toolChoice: { oneOf: [] },
  disableToolCallResolution: true
}

/** A tool's message may hold an approval, which Effect treats differently when there is a toolkit. */
const isFreeOfTools = ({ prompt, toolkit, toolCallValidation }: Options) =>
  toolkit === undefined &&
  toolCallValidation === undefined &&
  (typeof prompt === "string" || (Prompt.isPrompt(prompt) && prompt.content.every(({ role }) => role !== "tool")))

type Model = LanguageModel.LanguageModel

/** Puts each call to Effect in the form that costs it least. The request and the response are the same. */
export const withShortcuts = (make: Effect.Effect<Model>): Effect.Effect<Model> =>
  // A model keeps one decoder, so calls without tools get a model of their own.
  Effect.zipWith(make, make, (usual, toolless) => {
    // The methods are overloaded, and this changes none of their types.
    const ahead = <Name extends "generateText" | "generateObject" | "streamText", Result>(
      name: Name,
      suspend: (run: () => Result) => Result
    ) => {
      const call = (model: Model, options: Options) => (model[name] as (options: Options) => Result)(options)
      return ((given: Options) =>
        suspend(() => {
          const options = Object.assign({}, given, { prompt: plainPrompt(given.prompt) })
          return isFreeOfTools(options) ? call(toolless, Object.assign(options, noTools)) : call(usual, options)
        })) as Model[Name]
    }
    return {
      ...usual,
      generateText: ahead("generateText", Effect.suspend<unknown, unknown, unknown>),
      generateObject: ahead("generateObject", Effect.suspend<unknown, unknown, unknown>),
      streamText: ahead("streamText", Stream.suspend<unknown, unknown, unknown>)
    }
  })
