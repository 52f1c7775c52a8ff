import { randomUUID } from "node:crypto"
import type { Kind } from "../../core/failure.ts"
import type { Call, Problem } from "../call.ts"
import type { Usage } from "../step.ts"

/** How one protocol writes its replies. */
export interface Wire {
  readonly reply: (turn: Turn, call: Call) => object
  readonly events: (turn: Turn, call: Call) => ReadonlyArray<Event>
  readonly faults: (call: Call) => Readonly<Record<Kind, Problem>>
  readonly error: (problem: Problem, call: Call) => { readonly body: object; readonly headers?: Record<string, string> }
  /** `sent` counts the events before it. */
  readonly errorEvent: (problem: Problem, call: Call, sent: number) => Event
  readonly keepAlive: string
  readonly framing: () => Framing | Promise<Framing>
}

/** An answer or a refusal with its defaults filled in. */
export interface Turn {
  readonly reasoning: ReadonlyArray<string>
  readonly redactedReasoning: boolean
  readonly text: ReadonlyArray<string>
  readonly toolCalls: ReadonlyArray<{ readonly id: string | undefined; readonly name: string; readonly json: string }>
  readonly usage: { readonly [Count in keyof Usage]-?: number }
  readonly finish: "stop" | "tool_calls" | "length" | "content_filter"
  readonly refusal?: { readonly explanation: string; readonly category: string | undefined }
}

export interface Event {
  /**
   * An unfinished stream breaks off after its last `opening` or `output`. A `whole` event is a tool call that its
   * protocol sends in one piece, so only a cut can fall inside it.
   */
  readonly role: "opening" | "output" | "whole" | "closing" | "error"
  readonly name?: string | undefined
  readonly data: object | string
}

export interface Framing {
  readonly contentType: string
  readonly encode: (event: Event) => string | Uint8Array
}

export const sse = (newline = "\n"): Framing => ({
  contentType: "text/event-stream",
  encode: ({ name, data }) =>
    (name === undefined ? "" : `event: ${name}${newline}`) +
    `data: ${typeof data === "string" ? data : JSON.stringify(data)}${newline}${newline}`
})

/** An event that carries its name in its data too. */
export const typed = (role: Event["role"], type: string, fields?: object): Event => ({
  role,
  name: type,
  data: { type, ...fields }
})

/** Tool arguments as two events, so that a stream can break off between them. */
export const inHalves = (json: string, event: (role: Event["role"], piece: string) => Event): ReadonlyArray<Event> => {
  const characters = Array.from(json)
  const middle = Math.ceil(characters.length / 2)
  return [event("output", characters.slice(0, middle).join("")), event("closing", characters.slice(middle).join(""))]
}

export const newId = (prefix: string, length = 24): string => prefix + randomUUID().replaceAll("-", "").slice(0, length)

export const epochSeconds = (): number => Math.floor(Date.now() / 1000)
