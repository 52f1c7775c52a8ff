import * as LanguageModel from "effect/ai/LanguageModel"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { Locum } from "../../dist/index.js"
import { prose } from "../inputs.mjs"

const Ticket = Schema.Struct({
  title: Schema.String,
  priority: Schema.Int,
  open: Schema.Boolean,
  labels: Schema.Array(Schema.String),
  comments: Schema.Array(Schema.Struct({ author: Schema.String, text: Schema.String }))
})
const File = Schema.Struct({ path: Schema.String, content: Schema.String })
const Search = Schema.Struct({ query: Schema.String, limit: Schema.optionalKey(Schema.Int) })

const sources = ["code", "logs", "docs", "tickets", "chat", "mail", "metrics", "web"]
const parameters = {
  file_ticket: Ticket,
  write_file: File,
  ...Object.fromEntries(sources.map((source) => [`search_${source}`, Search]))
}
const names = Object.keys(parameters)

const toolkit = Toolkit.make(
  ...names.map((name, index) =>
    Tool.make(name, {
      description: prose(200, "ascii", index + 1),
      parameters: parameters[name],
      success: Schema.String
    })
  )
)

/** A call with tools gives the arguments that reached the handler. */
export const connect = ({ home }) => {
  let received
  const handle = (input) =>
    Effect.sync(() => {
      received = input
      return "done"
    })
  const handlers = toolkit.toLayer(Object.fromEntries(names.map((name) => [name, handle])))
  const runtime = ManagedRuntime.make(Layer.merge(Locum.layer({ home }), handlers))
  const handled = async (call) => {
    received = undefined
    await runtime.runPromise(call)
    return received
  }
  return {
    callTool: (prompt) => handled(LanguageModel.generateText({ prompt, toolkit })),
    streamToolCall: (prompt) => handled(Stream.runDrain(LanguageModel.streamText({ prompt, toolkit }))),
    generateObject: async (prompt) =>
      (await runtime.runPromise(LanguageModel.generateObject({ prompt, schema: Ticket }))).value
  }
}
