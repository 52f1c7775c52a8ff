import type * as Effect from "effect/Effect"
import type { Command } from "../core/command.ts"
import type { Effort } from "../core/effort.ts"
import type { Failure } from "../core/failure.ts"
import type { Headers } from "../core/http.ts"
import type { JsonObject } from "../core/json.ts"
import type { FinishReason, Usage } from "../core/reply.ts"
import type { Native, Request } from "../core/request.ts"
import type { Traits } from "../providers/traits.ts"

/** All that a protocol knows of the route being tried. */
export interface Target {
  readonly baseUrl: string
  readonly model: string
  readonly traits: Traits
  /** Seals with this origin, or with the protocol's name, are replayed. */
  readonly origin: string
  /** The route's own level and cap; those in the request beat them. */
  readonly effort?: Effort | undefined
  readonly maxTokens?: number | undefined
  readonly cacheTtl?: "5m" | "1h" | undefined
  readonly stream: boolean
  /** Stays the same for a conversation. Worked out on demand. */
  readonly session: () => string
  /** The provider rejected replayed reasoning: send none. */
  readonly withoutReasoning?: boolean | undefined
}

export type Protocol = HttpProtocol | AgentProtocol

export interface HttpProtocol {
  readonly type: "http"
  /** How a key usually travels. */
  readonly authHeader: NonNullable<Traits["auth_header"]>
  /** Fits the history to the target and builds the request. Pure. */
  readonly render: (request: Request, target: Target) => Rendered
  /** Reads a whole 200 reply, already parsed. Throws if it is malformed. */
  readonly readWhole: (body: JsonObject, reply: ReplySink) => void
  /** Starts reading a streamed 200 reply. */
  readonly readStream: (reply: ReplySink) => StreamReader
}

export interface Rendered {
  readonly url: string
  /** The protocol's own headers. The loop adds the route's, the credential's and the content type. */
  readonly headers: Headers
  readonly body: Uint8Array
  /** Tool names that were changed to suit the target, as sent name to caller's name. */
  readonly toolNames?: ReadonlyMap<string, string> | undefined
  /** Settings that were clamped or left out, in a few words each. */
  readonly adjustments: ReadonlyArray<string>
}

/** Both throw if the stream is malformed or an event is over the size limit. */
export interface StreamReader {
  readonly feed: (bytes: Uint8Array) => void
  /** The connection closed cleanly. A reader that has not seen an ending must not call `finish`. */
  readonly end: () => void
}

/** A model behind a child process. */
export interface AgentProtocol {
  readonly type: "agent"
  readonly converse: (options: {
    readonly request: Request
    readonly target: Target
    readonly command: Command
    readonly reply: ReplySink
    /** Hands on what has been written to `reply` so far. */
    readonly flush: Effect.Effect<void>
  }) => Effect.Effect<void, Failure>
}

/**
 * Where a protocol writes what it reads. The sink opens and closes blocks, stamps seals with their origin, maps tool
 * names back, and judges whether the reply as a whole is valid, so that no protocol has to.
 */
export interface ReplySink {
  /** Empty text is ignored. Changing from text to reasoning, or back, ends the open block. */
  readonly text: (text: string, native?: Native) => void
  readonly reasoning: (text: string) => void
  /** Ends the open block of this type. With none open, `seal` gets an empty block of its own. */
  readonly endText: (seal?: string, native?: Native) => void
  readonly endReasoning: (seal?: string) => void
  /** Part of a tool call arrived. It counts as output for the timeouts, and names the tool if the stream is cut. */
  readonly toolProgress: (name: string) => void
  /** A call that the provider has closed. Text that is not a JSON object is never delivered; blank text is `{}`. */
  readonly toolCall: (call: {
    readonly id?: string | undefined
    readonly name: string
    readonly input: string | JsonObject
    readonly seal?: string | undefined
    readonly native?: Native | undefined
  }) => void
  /** A whole block of a type that Locum does not know. */
  readonly opaque: (native: Native) => void
  /** Counts that are present replace earlier ones. */
  readonly usage: (usage: Usage) => void
  /** The protocol's ending arrived; nothing more is read. `stop` becomes `tool_calls` if there were any. */
  readonly finish: (ending: {
    readonly reason: FinishReason
    readonly nativeReason?: string | undefined
    /** For a refusal: the category and the explanation, if given. */
    readonly refusal?: string | undefined
    readonly native?: Native | undefined
  }) => void
  /** An error inside a 200 or a stream, as the provider sent it. It goes to the classifier. */
  readonly error: (body: string, headers?: Headers) => void
}
