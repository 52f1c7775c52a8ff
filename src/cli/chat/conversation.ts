import * as Prompt from "effect/ai/Prompt"
import * as Effect from "effect/Effect"
import { randomUUID } from "node:crypto"
import type { Effort } from "../../core/effort.ts"
import type { LocumError } from "../../core/errors.ts"
import type { Media, Text } from "../../core/request.ts"
import type { Failover } from "../../failover/Failover.ts"
import { ActiveChain, makeActiveChain } from "../../library/ActiveChain.ts"
import { compress, type CompressOptions } from "../../library/compress.ts"
import { messageOf } from "../../library/request.ts"
import type { Selector } from "../../resolve/route.ts"
import type { Settings } from "../../resolve/Settings.ts"
import { currentSettings } from "../runtime.ts"
import { type Answer, type Reader, streamAnswer } from "./answer.ts"

/** Ever less is kept whole: a conversation of a few huge messages has no middle by the configured measure. */
const SQUEEZES: ReadonlyArray<CompressOptions> = [{}, { keepLast: 3 }, { keepFirst: 0, keepLast: 1 }]

type History = ReadonlyArray<Prompt.Message>

/** The primary's failure names the error, so a backup's overflow shows only in the attempts. */
const isOverflow = (error: LocumError): boolean =>
  error._tag !== "ConfigError" &&
  (error.kind === "context_overflow" || error.attempts.some(({ outcome }) => outcome === "context_overflow"))

const asPromptPart = (part: Text | Media) =>
  part.type === "text"
    ? Prompt.makePart("text", { text: part.text })
    : Prompt.makePart("file", { mediaType: part.mediaType, data: part.data })

/** A conversation's history and its chain. A turn that gets no answer leaves the history as it was. */
export class Conversation {
  readonly chain: ActiveChain["Service"]
  readonly #effort: Effort | undefined
  #id = randomUUID()
  #history: History = []

  constructor(selector: Selector, effort: Effort | undefined) {
    this.chain = makeActiveChain(() => selector)
    this.#effort = effort
  }

  clear(): void {
    this.#id = randomUUID()
    this.#history = []
  }

  say(parts: ReadonlyArray<Text | Media>, reader: Reader): Effect.Effect<Answer, LocumError, Failover | Settings> {
    return Effect.suspend(() => {
      const question = Prompt.makeMessage("user", { content: parts.map(asPromptPart) })
      return Effect.provideService(this.#ask([...this.#history, question], reader, SQUEEZES), ActiveChain, this.chain)
    })
  }

  #ask(
    asked: History,
    reader: Reader,
    squeezes: ReadonlyArray<CompressOptions>
  ): Effect.Effect<Answer, LocumError, Failover | Settings | ActiveChain> {
    let heard = ""
    const listening: Reader = {
      ...reader,
      text: (text) => ((heard += text), reader.text(text)),
      notice: (text) => ((heard = ""), reader.notice(text))
    }
    const keep = Effect.sync(() => {
      if (heard.trim() === "") return
      this.#history = [
        ...asked,
        Prompt.makeMessage("assistant", { content: [Prompt.makePart("text", { text: heard })] })
      ]
    })
    const request = { messages: asked.map(messageOf), effort: this.#effort }
    const call = { selector: this.chain.get(), request, conversation: this.#id }
    return streamAnswer(call, listening).pipe(
      // A refused turn that stayed would get every later one refused too.
      Effect.tap(({ finish }) => (finish.reason === "content_filter" ? Effect.void : keep)),
      Effect.onInterrupt(() => keep),
      Effect.catch((error) =>
        Effect.flatMap(shorten(asked, isOverflow(error) ? squeezes : [], reader), (shorter) =>
          shorter ? this.#ask(shorter.history, reader, shorter.squeezesLeft) : error
        )
      )
    )
  }
}

const shorten = Effect.fnUntraced(function* (asked: History, squeezes: ReadonlyArray<CompressOptions>, reader: Reader) {
  const { enabled, abortOnSummaryFailure } = (yield* currentSettings).config.compression
  for (const [index, options] of enabled ? squeezes.entries() : []) {
    const { prompt, outcome, removed } = yield* compress(Prompt.fromMessages(asked), options)
    if (outcome === "unchanged") continue
    if (outcome === "dropped" && abortOnSummaryFailure) break
    const count = removed.length === 1 ? "1 earlier message was" : `${removed.length} earlier messages were`
    const fate = outcome === "summarised" ? "summarised" : "left out, as no model could write a summary"
    yield* reader.notice(`The conversation is too long for the model, so ${count} ${fate}.`)
    return { history: prompt.content, squeezesLeft: squeezes.slice(index + 1) }
  }
  return undefined
})
