import * as LanguageModel from "effect/ai/LanguageModel"
import * as Effect from "effect/Effect"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Stream from "effect/Stream"
import { Locum } from "../../dist/index.js"

export const connect = ({ home }) => {
  const runtime = ManagedRuntime.make(Locum.layer({ home }))
  return {
    generate: async (prompt) => (await runtime.runPromise(LanguageModel.generateText({ prompt }))).text,
    stream: (prompt, onText) =>
      runtime.runPromise(
        Stream.runForEach(LanguageModel.streamText({ prompt }), (part) =>
          Effect.sync(() => part.type === "text-delta" && onText(part.delta))
        )
      )
  }
}
