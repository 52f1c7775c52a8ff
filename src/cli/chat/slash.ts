import * as Effect from "effect/Effect"
import { parseArgs } from "node:util"
import { routeLabel } from "../../core/wording.ts"
import { ActiveChain } from "../../library/ActiveChain.ts"
import { switchModel } from "../../library/switch-model.ts"
import type { Runtime } from "../../runtime/layer.ts"
import { showStatus } from "../commands/status.ts"
import { type Expected, UsageError } from "../failure.ts"
import { dropFallback, saveFallback, saveMain } from "../picker/save.ts"
import { routesTable } from "../routes.ts"
import { chainOf, currentSettings } from "../runtime.ts"
import { messageOf } from "../terminal/input.ts"
import { print } from "../terminal/screen.ts"
import { accent, dim, oneLine, table } from "../terminal/text.ts"
import type { Conversation } from "./conversation.ts"

type Handler = (words: ReadonlyArray<string>, conversation: Conversation) => Effect.Effect<void, Expected, Runtime>

const usage = [
  ["/model", "Show the model, and the others that the config declares"],
  ["/model NAME", "Switch to provider:model, an alias, or a model of this provider"],
  ["/model NAME --provider P", "Take NAME as a model of that provider"],
  ["/model NAME --global", "Save the switch in config.yaml too"],
  ["/fallback", "Show the chain"],
  ["/fallback add P:M", "Add a fallback to config.yaml"],
  ["/fallback remove N", "Remove one"],
  ["/status", "Show what is benched"],
  ["/new", "Forget the conversation"],
  ["/exit", "Leave"]
] as const

const modelArguments = (words: ReadonlyArray<string>) =>
  Effect.try({
    try: () =>
      parseArgs({
        // Some keyboards turn two hyphens into a dash.
        args: words.map((word) => word.replace(/^[–—]/, "--")),
        options: { provider: { type: "string" }, global: { type: "boolean" }, session: { type: "boolean" } },
        allowPositionals: true
      }),
    catch: (cause) => new UsageError({ message: `${messageOf(cause).split(". ")[0]}. See /help.` })
  })

const showModels = Effect.fnUntraced(function* (conversation: Conversation) {
  const current = routeLabel((yield* chainOf(conversation.chain.get())).routes[0])
  const others = (yield* currentSettings).declared().filter(({ name }) => name !== current)
  yield* print(
    oneLine(`Using ${current}.`),
    ...(others.length === 0 ? [] : [oneLine(`Also declared: ${others.map(({ name }) => name).join(", ")}.`)]),
    dim("To switch: /model provider:model")
  )
})

const model: Handler = Effect.fnUntraced(function* (words, conversation) {
  const { values, positionals } = yield* modelArguments(words)
  const { provider, global, session } = values
  const [name, extra] = positionals
  if (extra !== undefined) return yield* new UsageError({ message: "/model takes one name. See /help." })
  const to = provider === undefined ? name : { provider, model: name }
  if (to === undefined && !global) return yield* showModels(conversation)
  if (to !== undefined) {
    const route = yield* Effect.provideService(switchModel(to), ActiveChain, conversation.chain)
    // Ids hold colons too, so what may be a misspelt provider is only pointed out.
    const [, prefix] = (provider === undefined && route.model === name && /^([^:/]+):/.exec(name)) || []
    const meant = prefix && (yield* currentSettings).registry.suggest(prefix)
    yield* print(
      oneLine(
        `Now using ${routeLabel(route)}.${meant && meant !== prefix ? ` Did you mean the provider ${meant}?` : ""}`
      )
    )
  }
  const persists = !session && provider === undefined && (yield* currentSettings).config.persistSwitchByDefault
  const { pin } = conversation.chain.get()
  if ((global || persists) && pin !== undefined) yield* print((yield* saveMain(pin)).message)
})

const fallback: Handler = Effect.fnUntraced(function* ([verb = "list", target], conversation) {
  if (verb === "add" && target !== undefined) {
    yield* print((yield* saveFallback((yield* currentSettings).parseModel(target))).message)
  } else if (["remove", "rm"].includes(verb) && /^\d+$/.test(target ?? "")) {
    yield* print((yield* dropFallback(Number(target))).message)
  } else if (!["list", "ls"].includes(verb)) {
    return yield* new UsageError({ message: "Write /fallback, /fallback add provider:model or /fallback remove N." })
  }
  yield* print(...routesTable((yield* chainOf(conversation.chain.get())).routes))
})

const handlers = new Map<string, Handler>([
  ["/model", model],
  ["/fallback", fallback],
  ["/status", () => showStatus(false)],
  ["/new", (_, conversation) => (conversation.clear(), print("This is a new conversation."))],
  ["/help", () => print(...table(usage.map(([command, meaning]) => [accent(command), meaning])))]
])

export const slashNames: ReadonlyArray<string> = [...handlers.keys(), "/exit"]

export const isExit = (line: string): boolean => /^\/(exit|quit)$/i.test(line.trim())

/** A message that opens with a path, such as `/etc/hosts`, is not a command. */
export const isSlashCommand = (line: string): boolean => /^\/[a-z]*(\s|$)/i.test(line.trim())

export const runSlashCommand = (line: string, conversation: Conversation): Effect.Effect<void, Expected, Runtime> => {
  const [name = "", ...words] = line.trim().split(/\s+/)
  const handler = handlers.get(name.toLowerCase())
  return handler?.(words, conversation) ?? Effect.fail(new UsageError({ message: `There is no ${name}. See /help.` }))
}
