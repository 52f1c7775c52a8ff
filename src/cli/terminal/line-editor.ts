import type * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import { createInterface, type Key } from "node:readline"
import { canAnimate, hasColour } from "./screen.ts"
import { accent, render } from "./text.ts"

const MARK_PASTES = "\x1b[?2004h"
const UNMARK_PASTES = "\x1b[?2004l"

export interface LineEditor {
  /** The next message, or `undefined` once the user has left. */
  readonly next: Effect.Effect<string | undefined>
  /** Ends when Ctrl-C is pressed. */
  readonly interrupted: Effect.Effect<void>
}

/** Reads messages with history and completion. Pasted lines make one message, which the next Enter sends. */
export const makeLineEditor: (
  completions: () => ReadonlyArray<string>
) => Effect.Effect<LineEditor, never, Scope.Scope> = Effect.fnUntraced(function* (completions) {
  const { stdin, stdout } = process
  const messages = yield* Queue.make<string, Cause.Done>()
  const editor = createInterface({
    input: stdin,
    output: stdout,
    prompt: render(accent("> "), hasColour(stdout)),
    completer: (line: string) => [completions().filter((each) => line !== "" && each.startsWith(line)), line]
  })
  let pasted: Array<string> = []
  let isPasting = false
  let isOpen = true
  let stopAnswer: (() => void) | undefined

  const onKey = (_: unknown, key: Key | undefined) => {
    if (key?.name === "paste-start" || key?.name === "paste-end") isPasting = key.name === "paste-start"
  }
  stdin.on("keypress", onKey)
  editor.on("line", (line) => {
    pasted.push(line)
    if (!isPasting) Queue.offerUnsafe(messages, pasted.splice(0).join("\n"))
  })
  editor.on("SIGINT", () => {
    if (stopAnswer !== undefined) return stopAnswer()
    if (editor.line === "" && pasted.length === 0) stdout.write("\nTo leave, press Ctrl-D or type /exit.\n")
    pasted = []
    editor.write(null, { ctrl: true, name: "e" })
    editor.write(null, { ctrl: true, name: "u" })
    editor.prompt()
  })
  editor.on("close", () => {
    isOpen = false
    Queue.endUnsafe(messages)
  })
  if (canAnimate(stdout)) stdout.write(MARK_PASTES)
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      if (canAnimate(stdout)) stdout.write(UNMARK_PASTES)
      stdin.off("keypress", onKey)
      editor.close()
    })
  )

  return {
    next: Effect.suspend(() => {
      if (isOpen && Queue.sizeUnsafe(messages) === 0) editor.prompt(true)
      return Effect.orElseSucceed(Queue.take(messages), () => undefined)
    }),
    interrupted: Effect.callback<void>((resume) => {
      stopAnswer = () => {
        stopAnswer = undefined
        resume(Effect.void)
      }
      return Effect.sync(() => void (stopAnswer = undefined))
    })
  }
})
