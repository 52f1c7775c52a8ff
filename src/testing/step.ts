import type { Kind } from "../core/failure.ts"
import type { JsonObject } from "../core/json.ts"

export interface ToolCall {
  readonly name: string
  /** A string is sent as it is, where the protocol carries arguments as text. */
  readonly arguments?: JsonObject | string | undefined
  /** Default: a new id in the protocol's own style. */
  readonly id?: string | undefined
}

/** What a model writes, in this order. An array of strings is streamed one element a chunk. */
export interface Output {
  /** Signed or encrypted by the fake, where the protocol does that. */
  readonly reasoning?: string | ReadonlyArray<string> | undefined
  /** Adds a block of redacted thinking, which only Claude has. */
  readonly redactedReasoning?: boolean | undefined
  readonly text?: string | ReadonlyArray<string> | undefined
  readonly toolCalls?: ReadonlyArray<ToolCall> | undefined
}

/** `input` includes cached tokens and `output` includes reasoning; each protocol reports them its own way. */
export interface Usage {
  readonly input?: number | undefined
  readonly output?: number | undefined
  readonly cacheRead?: number | undefined
  readonly cacheWrite?: number | undefined
  readonly reasoning?: number | undefined
}

/** In real time, whatever Effect's Clock says. */
export interface Timing {
  /** The wait before the reply's first byte. */
  readonly delayMs?: number | undefined
  /** The wait before each streamed chunk. */
  readonly paceMs?: number | undefined
}

export interface Answer extends Output, Timing {
  readonly usage?: Usage | undefined
  /** Default `stop`, which becomes the protocol's tool-call finish when there are calls. */
  readonly finish?: "stop" | "length" | "content_filter" | undefined
}

export interface Refusal extends Timing {
  readonly explanation?: string | undefined
  /** Anthropic's `stop_details.category`. */
  readonly category?: string | undefined
}

export interface Fault extends Timing {
  /** The stated wait, in seconds. */
  readonly retryAfter?: number | undefined
  readonly message?: string | undefined
  /** Repeats the request's key in the message, as some providers do. */
  readonly echoKey?: boolean | undefined
}

export interface Unfinished extends Timing {
  /** What is streamed first. If it has tool calls, it breaks off inside the last one's arguments. */
  readonly after?: string | Output | undefined
}

export interface Stall extends Unfinished {
  /** Sends the protocol's keep-alive this often. With neither this nor `after`, not even headers are sent. */
  readonly keepAliveMs?: number | undefined
}

export interface Cut extends Unfinished {
  /** `close` (default) ends the HTTP body properly. `reset` resets the socket; with no `after`, before any byte. */
  readonly by?: "close" | "reset" | undefined
}

export interface Raw extends Timing {
  /** Default 200. */
  readonly status?: number | undefined
  readonly headers?: Readonly<Record<string, string>> | undefined
  /** An object is sent as JSON, and an array one element a write. */
  readonly body?: string | Uint8Array | JsonObject | ReadonlyArray<string | Uint8Array> | undefined
}

/** What a fake does with one request, in whichever protocol the request used. */
export type Step =
  | ({ readonly type: "answer" } & Answer)
  | ({ readonly type: "refuse" } & Refusal)
  | ({ readonly type: "fail"; readonly kind: Kind } & Fault)
  | ({ readonly type: "failInReply"; readonly kind: Kind } & Fault & Unfinished)
  | ({ readonly type: "stall" } & Stall)
  | ({ readonly type: "cut" } & Cut)
  | ({ readonly type: "raw" } & Raw)

export const Step = {
  answer: (answer: string | Answer): Step =>
    typeof answer === "string" ? { type: "answer", text: answer } : { ...answer, type: "answer" },
  /** A well-formed reply with nothing in it. */
  empty: (timing?: Timing): Step => ({ ...timing, type: "answer" }),
  /** A 200 in which the model declines. */
  refuse: (refusal?: Refusal): Step => ({ ...refusal, type: "refuse" }),
  /** The status and body with which the protocol's vendor reports this kind of failure. */
  fail: (kind: Kind, fault?: Fault): Step => ({ ...fault, type: "fail", kind }),
  /** The same failure under a 200: as the body, or as an event in the stream. */
  failInReply: (kind: Kind, fault?: Fault & Unfinished): Step => ({ ...fault, type: "failInReply", kind }),
  /** Holds the connection until the caller gives up. */
  stall: (stall?: Stall): Step => ({ ...stall, type: "stall" }),
  /** Stops before the protocol's ending. A reply that is not streamed stops halfway through its JSON. */
  cut: (cut?: Cut): Step => ({ ...cut, type: "cut" }),
  raw: (raw: Raw): Step => ({ ...raw, type: "raw" })
} as const
