import type { ReplyEvent, ReplyPart } from "./reply.ts"
import type { Native, Seal } from "./request.ts"

/** Folds a reply's events into its parts. */
export class Transcript {
  readonly #parts: Array<ReplyPart> = []
  #open: { readonly type: "text" | "reasoning"; text: string; seal?: Seal; native?: Native } | undefined

  /** The parts so far, with any block that is still open. */
  get parts(): ReadonlyArray<ReplyPart> {
    return this.#parts
  }

  get openBlock(): "text" | "reasoning" | undefined {
    return this.#open?.type
  }

  get text(): string {
    return textOf(this.#parts)
  }

  add(events: ReadonlyArray<ReplyEvent>): this {
    for (const event of events) {
      if (event.type === "delta" || event.type === "close") this.#extend(event)
      else if (event.type === "open") this.#parts.push((this.#open = { type: event.block, text: "" }))
      else if (event.type === "tool-call" || event.type === "opaque") this.#parts.push(event)
    }
    return this
  }

  #extend(event: Extract<ReplyEvent, { type: "delta" | "close" }>): void {
    const part = this.#open
    if (part === undefined) return
    if (event.native) part.native = { ...event.native, fields: { ...part.native?.fields, ...event.native.fields } }
    if (event.type === "delta") return void (part.text += event.text)
    if (event.seal) part.seal = event.seal
    this.#open = undefined
  }
}

export const textOf = (parts: ReadonlyArray<ReplyPart>): string =>
  parts.map((part) => (part.type === "text" ? part.text : "")).join("")
