import * as Effect from "effect/Effect"
import type { Call } from "../../failover/Failover.ts"
import type { Selector } from "../../resolve/route.ts"
import { type Answer, streamAnswer } from "../chat/answer.ts"
import { onScreen, watched } from "../chat/display.ts"
import { loadImage } from "../chat/images.ts"
import { type Expected, UsageError } from "../failure.ts"
import type * as flags from "../flags.ts"
import { withRuntime } from "../runtime.ts"
import { selectorOf } from "../selector.ts"
import { readInput } from "../terminal/input.ts"
import { printJson, write } from "../terminal/screen.ts"

const answerJson = ({ text, finish }: Answer) => ({
  text,
  finish_reason: finish.reason,
  native_finish_reason: finish.nativeReason ?? null,
  provider: finish.provider,
  model: finish.model,
  usage: finish.usage,
  attempts: finish.attempts
})

const ask = Effect.fnUntraced(function* (selector: Selector, input: flags.Input<typeof flags.question>) {
  const { home, json, reasoning: effort } = input
  const images = yield* Effect.forEach(input.images, loadImage)
  const isGiven = input.prompt.length > 0
  if (!isGiven && !json && process.stdin.isTTY && process.stdout.isTTY) {
    const { converse } = yield* Effect.promise(() => import("../chat/interactive.ts"))
    return yield* withRuntime(converse(selector, effort, images), { home })
  }

  const text = isGiven || process.stdin.isTTY ? input.prompt.join(" ") : yield* readInput
  if (text.trim() === "") {
    return yield* new UsageError({ message: "There is nothing to ask. Give a PROMPT, or pipe one to standard input." })
  }
  const call: Call = {
    selector,
    request: { messages: [{ role: "user", parts: [{ type: "text", text }, ...images] }], effort }
  }
  if (process.stdout.isTTY && !json)
    return yield* Effect.asVoid(withRuntime(watched(streamAnswer(call, onScreen)), { home }))

  // What a program has read cannot be taken back, so it gets one whole answer.
  const whole = streamAnswer({ ...call, midStream: "buffer" }, { ...onScreen, text: () => Effect.void })
  const shown = Effect.tap(whole, (answer) => (json ? printJson(answerJson(answer)) : write(answer.text)))
  yield* withRuntime(watched(shown), { home })
})

export const chat = (input: flags.Input<typeof flags.chat>): Effect.Effect<void, Expected> =>
  Effect.flatMap(selectorOf(input), (selector) => ask(selector, input))

export const aux = (input: flags.Input<typeof flags.aux>): Effect.Effect<void, Expected> =>
  Effect.flatMap(selectorOf(input), (selector) => ask(selector, input))
