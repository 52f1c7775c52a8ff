import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { type Expected, reportFailure } from "./failure.ts"
import * as flags from "./flags.ts"

/** A command's code is loaded only when it is run, so that no command pays for another's start-up. */
const command = <const Flags extends Command.Command.Config>(
  name: string,
  description: string,
  config: Flags,
  load: () => Promise<(input: flags.Input<NoInfer<Flags>>) => Effect.Effect<void, Expected>>
) =>
  Command.make(
    name,
    config,
    Effect.fnUntraced(function* (input) {
      const json = yield* flags.Json
      const run = yield* Effect.promise(load)
      yield* Effect.catch(run(Object.assign({ home: yield* flags.Home, json }, input)), (error) =>
        reportFailure(error, json)
      )
    })
  ).pipe(Command.withDescription(description))

const examples = (...commands: ReadonlyArray<string>) =>
  Command.withExamples(commands.map((line) => ({ command: line })))

const chat = () => import("./commands/chat.ts")
const health = () => import("./commands/status.ts")

const using = [
  command("chat", "Ask a question, or hold a conversation", flags.chat, async () => (await chat()).chat).pipe(
    examples(
      'locum chat "Why is the sky blue?"',
      "git diff | locum chat --json",
      "locum chat --provider ollama -m qwen3"
    )
  ),
  command("aux", "Ask on the chain of an auxiliary task", flags.aux, async () => (await chat()).aux),
  command(
    "serve",
    "Run the gateway for OpenAI and Anthropic clients",
    flags.serve,
    async () => (await import("./commands/serve.ts")).serve
  )
  //ACP
] as const

const checking = [
  command(
    "resolve",
    "Show a chain and why it is so, offline",
    flags.resolve,
    async () => (await import("./commands/resolve.ts")).resolve
  ),
  command("status", "Show what is benched, why and until when", {}, async () => (await health()).status),
  command("reset", "Clear benches, in running processes too", flags.someProvider, async () => (await health()).reset),
  command(
    "classify",
    "Classify providers' replies, given as JSON lines",
    {},
    async () => (await import("./commands/classify.ts")).classifyLines
  )
] as const

export const locum = Command.make("locum").pipe(
  Command.withDescription("Keeps LLM applications answering when a provider, a model or a key fails."),
  examples("locum demo", "locum model", "locum fallback add", "locum chat"),
  Command.withSubcommands([
    { group: "Use", commands: using },
    { group: "Check", commands: checking }
  ]),
  Command.withGlobalFlags([flags.Home, flags.Json])
)
