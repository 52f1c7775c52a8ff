// An application on the built package, which takes a moment to shut down.
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Effect from "effect/Effect"
import { Locum } from "locum"

const working = setInterval(() => {}, 1_000)
process.once("SIGTERM", () => {
  clearInterval(working)
  setTimeout(() => console.log("cleaned up"), 50)
})

const ask = LanguageModel.generateText({ prompt: "Hello" })
const reply = await Effect.runPromise(Effect.provide(ask, Locum.layer({ home: process.argv[2], env: {} })))
console.log(reply.text)
