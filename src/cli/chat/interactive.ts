import * as Effect from "effect/Effect"
import type { Effort } from "../../core/effort.ts"
import type { ConfigError } from "../../core/errors.ts"
import type { Media } from "../../core/request.ts"
import { routeLabel } from "../../core/wording.ts"
import type { Selector } from "../../resolve/route.ts"
import type { Runtime } from "../../runtime/layer.ts"
import { showFailure } from "../failure.ts"
import { chainOf, currentSettings } from "../runtime.ts"
import { makeLineEditor } from "../terminal/line-editor.ts"
import { notify, print } from "../terminal/screen.ts"
import { bold, dim, oneLine } from "../terminal/text.ts"
import { Conversation } from "./conversation.ts"
import { onScreen, watched } from "./display.ts"
import { isExit, isSlashCommand, runSlashCommand, slashNames } from "./slash.ts"

/** A conversation on the terminal. `images` go with the first message that is answered. */
export const converse: (
  selector: Selector,
  effort: Effort | undefined,
  images: ReadonlyArray<Media>
) => Effect.Effect<void, ConfigError, Runtime> = Effect.fnUntraced(function* (selector, effort, images) {
  const [primary, ...fallbacks] = (yield* chainOf(selector)).routes
  const models = (yield* currentSettings).declared().map(({ name }) => `/model ${oneLine(name)}`)
  const backups = fallbacks.length === 0 ? "with no fallback" : `then ${fallbacks.map(routeLabel).join(", ")}`
  yield* notify(
    [bold(oneLine(routeLabel(primary))), oneLine(`, ${backups}`)],
    dim("/help lists the commands. Ctrl-C stops an answer, and Ctrl-D leaves."),
    ""
  )

  const conversation = new Conversation(selector, effort)
  const editor = yield* makeLineEditor(() => [...slashNames, ...models])
  let attached = images
  const answer = (text: string) =>
    Effect.gen(function* () {
      const asking = watched(conversation.say([{ type: "text", text }, ...attached], onScreen))
      const answered = yield* Effect.raceFirst(asking, editor.interrupted)
      if (answered === undefined) return yield* notify(dim("Stopped."))
      attached = []
    })

  while (true) {
    const line = yield* editor.next
    if (line === undefined) return yield* print("")
    if (isExit(line)) return
    if (line.trim() === "") continue
    yield* Effect.catch(isSlashCommand(line) ? runSlashCommand(line, conversation) : answer(line), showFailure)
    yield* print("")
  }
}, Effect.scoped)
