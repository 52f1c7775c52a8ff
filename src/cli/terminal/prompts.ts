import * as NodeServices from "@effect/platform-node/NodeServices"
import * as Prompt from "effect/cli/Prompt"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { UsageError } from "../failure.ts"
import { readInput } from "./input.ts"
import { canAnimate, print } from "./screen.ts"
import { oneLine } from "./text.ts"

/** A list longer than this is filtered by typing. */
const PAGE = 10

export const canPrompt = (): boolean => process.stdin.isTTY && canAnimate(process.stdout)

/** `instead` says what a script should pass. Escape or Ctrl-C ends the command. */
const ask = <A>(prompt: Prompt.Prompt<A>, instead: string): Effect.Effect<A, UsageError> =>
  canPrompt()
    ? Prompt.run(prompt).pipe(
        Effect.provide(NodeServices.layer),
        Effect.catchTag("QuitError", () => Effect.andThen(print(""), Effect.interrupt))
      )
    : Effect.fail(new UsageError({ message: `There is no terminal to ask on, so give ${instead}.` }))

export interface Choice<A> {
  readonly title: string
  readonly value: A
}

export const choose = <A>(
  message: string,
  given: ReadonlyArray<Choice<A>>,
  instead: string
): Effect.Effect<A, UsageError> => {
  const options = {
    message: oneLine(message),
    choices: given.map(({ title, value }) => ({ title: oneLine(title), value })),
    maxPerPage: PAGE
  }
  return ask(given.length > PAGE ? Prompt.AutoComplete(options) : Prompt.Select(options), instead)
}

export const confirm = (message: string, instead: string): Effect.Effect<boolean, UsageError> =>
  ask(Prompt.Confirm({ message: oneLine(message) }), instead)

/** `problem` says what is wrong with an answer, if anything is. */
export const askText = (
  options: {
    readonly message: string
    readonly initial?: string | undefined
    readonly problem?: (text: string) => string | undefined
  },
  instead: string
): Effect.Effect<string, UsageError> =>
  ask(
    Prompt.String({
      message: oneLine(options.message),
      default: oneLine(options.initial ?? ""),
      validate: (typed) => {
        const problem =
          typed.trim() === "" ? "Type an answer, or press Escape to leave." : options.problem?.(typed.trim())
        return problem === undefined ? Effect.succeed(typed.trim()) : Effect.fail(problem)
      }
    }),
    instead
  )

/** From a hidden prompt, or from standard input if that is piped. Never from an argument, which others can list. */
export const askKey = (message: string): Effect.Effect<Redacted.Redacted<string>, UsageError> => {
  const instead = "the key on standard input"
  if (!process.stdin.isTTY) {
    return Effect.flatMap(readInput, (text) =>
      text.trim() === ""
        ? Effect.fail(new UsageError({ message: `There is no terminal to ask on, so give ${instead}.` }))
        : Effect.succeed(Redacted.make(text.trim()))
    )
  }
  const validate = (typed: string) =>
    /^\S+$/.test(typed.trim()) ? Effect.succeed(typed.trim()) : Effect.fail("Paste the key alone.")
  return ask(Prompt.Password({ message: oneLine(message), validate }), instead)
}
