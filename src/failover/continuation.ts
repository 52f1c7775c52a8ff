import type { ReplyEvent } from "../core/reply.ts"
import type { Request } from "../core/request.ts"

const CARRY_ON =
  "Your last message was cut off. Continue it from exactly where it stopped, even if that is inside a word. " +
  "Do not repeat any of it, and do not mention the interruption."

/** Asks in a user turn, because many models reject an unfinished assistant message. */
export const continuationOf = (request: Request, delivered: string): Request => ({
  ...request,
  messages: [
    ...request.messages,
    { role: "assistant", parts: [{ type: "text", text: delivered }] },
    { role: "user", parts: [{ type: "text", text: CARRY_ON }] }
  ]
})

/** A shorter match counts only from the start of a word: "Hel" and "lo" do not overlap. */
const SURE_OVERLAP = 8

/** How much of the start of `next` repeats the end of `delivered`. */
export const overlapOf = (delivered: string, next: string): number => {
  for (let start = Math.max(0, delivered.length - next.length); start < delivered.length; start++) {
    if (delivered[start] !== next[0] || !next.startsWith(delivered.slice(start))) continue
    const length = delivered.length - start
    const beginsWord =
      /^\s?[\p{L}\p{N}]|^\s+$/u.test(next.slice(0, length)) && /^\s|^.\s|^$/su.test(edge(delivered, start))
    if (length >= SURE_OVERLAP || beginsWord) return length
  }
  return 0
}

/** The characters on either side of a position; nothing at the very start. */
const edge = (text: string, at: number) => (at === 0 ? "" : text.slice(at - 1, at + 1))

/** Joins the next route's answer onto the text already delivered, as one block with nothing said twice. */
export class Splice {
  readonly #delivered: string
  #blockIsOpen: boolean
  /** New text that still matches the delivered text at `#matchAt`, and so may be a repeat. */
  #held: string | undefined = ""
  #matchAt = 0

  constructor(delivered: string, blockIsOpen: boolean) {
    this.#delivered = delivered
    this.#blockIsOpen = blockIsOpen
  }

  pass(events: ReadonlyArray<ReplyEvent>, isLast: boolean): Array<ReplyEvent> {
    const passed = events.flatMap((event) => this.#pass(event))
    return isLast ? [...passed, ...this.#closeBlock()] : passed
  }

  #pass(event: ReplyEvent): ReadonlyArray<ReplyEvent> {
    if (event.type === "tool-call" || event.type === "opaque") return [...this.#closeBlock(), event]
    // Reasoning cannot go in the middle of a sentence, and a seal would not cover the joined text.
    if (event.type !== "delta" || event.block === "reasoning") return []
    if (this.#held === undefined) return this.#text(event.text)
    const extendsMatch = this.#delivered.startsWith(event.text, this.#matchAt + this.#held.length)
    this.#held += event.text
    if (!extendsMatch) this.#matchAt = this.#delivered.indexOf(this.#held, this.#matchAt + 1)
    return this.#matchAt < 0 ? this.#release() : []
  }

  #release(): ReadonlyArray<ReplyEvent> {
    const held = this.#held ?? ""
    this.#held = undefined
    return this.#text(held.slice(overlapOf(this.#delivered, held)))
  }

  #text(text: string): ReadonlyArray<ReplyEvent> {
    if (text === "") return []
    const opening: ReadonlyArray<ReplyEvent> = this.#blockIsOpen ? [] : [{ type: "open", block: "text" }]
    this.#blockIsOpen = true
    return [...opening, { type: "delta", block: "text", text }]
  }

  #closeBlock(): ReadonlyArray<ReplyEvent> {
    const rest = this.#release()
    if (!this.#blockIsOpen) return rest
    this.#blockIsOpen = false
    return [...rest, { type: "close", block: "text" }]
  }
}
