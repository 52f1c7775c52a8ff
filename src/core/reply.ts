import type { Kind, TransientCause } from "./failure.ts"
import type { Native, Opaque, Reasoning, Seal, Text, ToolCall } from "./request.ts"

/**
 * A reply as it arrives. Blocks never overlap: `open`, any number of `delta`s, `close`. A tool call appears only once
 * it is whole. `route` comes before the first output of each route that is heard from, and `finish` comes last.
 */
export type ReplyEvent =
  | { readonly type: "route"; readonly provider: string; readonly model: string }
  | { readonly type: "open"; readonly block: Block }
  | { readonly type: "delta"; readonly block: Block; readonly text: string; readonly native?: Native | undefined }
  | {
      readonly type: "close"
      readonly block: Block
      readonly seal?: Seal | undefined
      readonly native?: Native | undefined
    }
  | ToolCall
  | Opaque
  | Finish

export type Block = "text" | "reasoning"

export interface Reply {
  readonly parts: ReadonlyArray<ReplyPart>
  readonly finish: Finish
}

export type ReplyPart = Text | Reasoning | ToolCall | Opaque

export type FinishReason = "stop" | "length" | "tool_calls" | "content_filter" | "other"

/** How a provider ended its reply. */
export interface Ending {
  readonly reason: FinishReason
  /** The provider's own word for it. */
  readonly nativeReason?: string | undefined
  readonly usage: Usage
  /** The reply's top-level fields that Locum does not know, and its `usage` as it came. */
  readonly native?: Native | undefined
}

export interface Finish extends Ending {
  readonly type: "finish"
  /** Who answered. */
  readonly provider: string
  readonly model: string
  readonly attempts: ReadonlyArray<Attempt>
}

/** Token counts. `input` includes cached tokens, and `output` includes reasoning. Unknown is absent, never zero. */
export interface Usage {
  readonly input?: number | undefined
  readonly output?: number | undefined
  readonly cacheRead?: number | undefined
  readonly cacheWrite?: number | undefined
  readonly reasoning?: number | undefined
  /** In US dollars, only where the provider reports it. */
  readonly cost?: number | undefined
}

/** One request sent, or one route skipped. */
export interface Attempt {
  readonly provider: string
  readonly model: string
  readonly outcome: "ok" | "skipped" | Kind
  /** The failure's message, or the reason for the skip. */
  readonly detail?: string | undefined
  /** The base URL, with no query or user name. */
  readonly endpoint?: string | undefined
  /** Where the credential came from; never the secret. */
  readonly credential?: string | undefined
  readonly status?: number | undefined
  readonly cause?: TransientCause | undefined
  readonly millis?: number | undefined
  /** Settings that were clamped or left out to suit this route. */
  readonly adjustments?: ReadonlyArray<string> | undefined
}
