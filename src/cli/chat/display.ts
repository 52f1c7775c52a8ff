import * as Effect from "effect/Effect"
import type { Finish } from "../../core/reply.ts"
import { routeLabel } from "../../core/wording.ts"
import { endLine, notify, withProgress, write } from "../terminal/screen.ts"
import { dim, oneLine, warn } from "../terminal/text.ts"
import type { Answer, Reader } from "./answer.ts"

export const onScreen: Reader = { text: write, notice: (text) => notify(warn(oneLine(text))) }

const byline = (finish: Finish) => {
  const { input, output } = finish.usage
  const tokens = input === undefined || output === undefined ? "" : ` · ${input} tokens in, ${output} out`
  return dim(oneLine(`— ${routeLabel(finish)}${tokens}`))
}

/** Shows progress until an answer is whole, then says who gave it if a person is watching. */
export const watched = <E, R>(answering: Effect.Effect<Answer, E, R>): Effect.Effect<Answer, E, R> =>
  Effect.tap(Effect.ensuring(withProgress(answering, "Waiting for the answer"), endLine), ({ finish }) =>
    notify(
      ...(finish.reason === "length" ? [warn("The answer stopped at the model's output limit.")] : []),
      ...(process.stdout.isTTY ? [byline(finish)] : [])
    )
  )
