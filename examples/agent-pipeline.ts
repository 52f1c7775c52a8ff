// An agent with a tool, a sub-agent and a title task. Each call has its own chain, and any of them may fail over.
import { Effect, Schema } from "effect"
import { Chat, LanguageModel, Tool, Toolkit } from "effect/ai"
import { Locum } from "locum"

const MAX_STEPS = 8

const Tools = Toolkit.make(
  Tool.make("research", {
    description: "Asks a sub-agent one narrow question.",
    parameters: Schema.Struct({ question: Schema.String }),
    success: Schema.String
  })
)

const handlers = Tools.toLayer(
  Effect.gen(function* () {
    const subAgent = yield* Effect.provide(LanguageModel.LanguageModel, Locum.delegate())
    return {
      research: ({ question }) => Effect.map(subAgent.generateText({ prompt: question }), ({ text }) => text)
    }
  })
)

const solve = Effect.fnUntraced(function* (request: string) {
  const chat = yield* Chat.empty
  let reply = yield* chat.generateText({ prompt: request, toolkit: Tools })
  for (let step = 1; reply.toolCalls.length > 0 && step < MAX_STEPS; step++) {
    reply = yield* chat.generateText({ prompt: [], toolkit: Tools })
  }
  return reply
}, Effect.provide(handlers))

/** A missing title is no reason to lose the answer. */
const titleFor = (text: string) =>
  LanguageModel.generateText({ prompt: `A title of five words at most for:\n${text}` }).pipe(
    Effect.map((reply) => reply.text),
    Effect.provide(Locum.task("title_generation")),
    Effect.orElseSucceed(() => "Untitled")
  )

/** Run it with `Effect.provide(Locum.layer())`. */
export const pipeline = Effect.fnUntraced(function* (request: string) {
  const reply = yield* solve(request)
  return { title: yield* titleFor(reply.text), answer: reply.text, model: Locum.answeredBy(reply)?.model }
})
