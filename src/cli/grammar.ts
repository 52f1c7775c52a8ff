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

const acp = () => import("./commands/acp.ts")
const auth = () => import("./commands/auth.ts")
const chat = () => import("./commands/chat.ts")
const classify = () => import("./commands/classify.ts")
const demo = () => import("./commands/demo.ts")
const doctor = () => import("./commands/doctor.ts")
const resolve = () => import("./commands/resolve.ts")
const serve = () => import("./commands/serve.ts")
const setup = () => import("./commands/setup.ts")
const status = () => import("./commands/status.ts")

const using = [
  command("demo", "Watch a failover between simulated providers", flags.demo, async () => (await demo()).demo),
  command("chat", "Ask a question, or hold a conversation", flags.chat, async () => (await chat()).chat).pipe(
    examples(
      'locum chat "Why is the sky blue?"',
      "git diff | locum chat --json",
      "locum chat --provider ollama -m qwen3"
    )
  ),
  command("aux", "Ask on the chain of an auxiliary task", flags.aux, async () => (await chat()).aux),
  command("serve", "Run the gateway for OpenAI and Anthropic clients", flags.serve, async () => (await serve()).serve),
  command("acp", "Be an editor's chat agent, over the Agent Client Protocol", flags.acp, async () => (await acp()).acp)
] as const

const fallbackVerbs = [
  command("add", "Pick a route and add it to the chain", flags.picker, async () => (await setup()).addFallback).pipe(
    examples("locum fallback add", "locum fallback add --provider openrouter --model openai/gpt-5.4")
  ),
  command("list", "Show the chain", {}, async () => (await setup()).listFallbacks).pipe(Command.withAlias("ls")),
  command("remove", "Remove a fallback", flags.fallbackRemove, async () => (await setup()).removeFallback).pipe(
    Command.withAlias("rm")
  ),
  command("clear", "Remove every fallback", flags.fallbackClear, async () => (await setup()).clearFallbacks)
] as const

const authVerbs = [
  command("add", "Save an API key, or sign in", flags.authAdd, async () => (await auth()).add).pipe(
    examples("locum auth add openrouter", "locum auth add openai < key.txt", "locum auth add nous --type oauth")
  ),
  command("list", "Show the saved credentials", flags.someProvider, async () => (await auth()).list).pipe(
    Command.withAlias("ls")
  ),
  command("remove", "Remove a saved credential", flags.authRemove, async () => (await auth()).remove).pipe(
    Command.withAlias("rm")
  ),
  command("status", "Show what each provider would be sent", flags.someProvider, async () => (await auth()).status),
  command("logout", "Forget a provider's logins", flags.oneProvider, async () => (await auth()).logout)
] as const

const settingUp = [
  command(
    "model",
    "Pick the main provider, credential and model",
    flags.picker,
    async () => (await setup()).model
  ).pipe(examples("locum model", "locum model -m anthropic:claude-sonnet-5 --type api-key < key.txt")),
  command("fallback", "Show or change the main model's fallbacks", {}, async () => (await setup()).fallbackMenu).pipe(
    Command.withSubcommands(fallbackVerbs)
  ),
  Command.make("auth").pipe(Command.withDescription("Manage API keys and logins"), Command.withSubcommands(authVerbs))
] as const

const checking = [
  command("doctor", "Check every route, or rehearse an outage", flags.doctor, async () => (await doctor()).doctor).pipe(
    examples("locum doctor --live", "locum doctor --drill rate_limit")
  ),
  command("resolve", "Show a chain and why it is so, offline", flags.resolve, async () => (await resolve()).resolve),
  command("status", "Show what is benched, why and until when", {}, async () => (await status()).status),
  command("reset", "Clear benches, in running processes too", flags.someProvider, async () => (await status()).reset),
  command("classify", "Classify replies, given as JSON lines", {}, async () => (await classify()).classifyLines)
] as const

export const locum = Command.make("locum").pipe(
  Command.withDescription("Keeps LLM applications answering when a provider, a model or a key fails."),
  examples("locum demo", "locum model", "locum fallback add", "locum chat"),
  Command.withSubcommands([
    { group: "Use", commands: using },
    { group: "Set up", commands: settingUp },
    { group: "Check", commands: checking }
  ]),
  Command.withGlobalFlags([flags.Home, flags.Json])
)
