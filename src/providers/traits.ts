import type { Effort } from "../core/effort.ts"
import type { JsonObject } from "../core/json.ts"

/**
 * What one model at one provider can do, and how it wants to be addressed. Protocols read these and never test a
 * provider's or a model's name. An absent trait is unknown, or the protocol's usual behaviour.
 */
export interface Traits {
  readonly context_length?: number
  /** The model's ceiling; a larger cap is clamped to it. */
  readonly max_output_tokens?: number
  /** Sent when neither the caller nor the config sets a cap. */
  readonly default_max_tokens?: number
  readonly vision?: boolean
  readonly tools?: boolean
  /** The most that one inline image may have: bytes before base64, and pixels on its longer side. */
  readonly max_image_bytes?: number
  readonly max_image_side?: number
  /** A lower limit on the side, once the request holds more than `over` images. */
  readonly many_images?: { readonly over: number; readonly max_side: number }

  /** How a key travels, where that is not the protocol's usual header. */
  readonly auth_header?: "bearer" | "x-api-key" | "x-goog-api-key" | "api-key"
  /** Removed from the start of the model id. */
  readonly strip_model_prefix?: string
  /** Dots in the model id become hyphens. */
  readonly hyphenate_model?: boolean
  /** The path of a base URL that is given as a host alone. */
  readonly default_path?: string
  readonly query?: Readonly<Record<string, string>>
  /** Headers added to a request that holds an image. */
  readonly vision_headers?: Readonly<Record<string, string>>
  /** A header, and a top-level body field, that carry the conversation's id. */
  readonly session_header?: string
  readonly session_field?: string
  /** A header that says `user`, or `agent` when the request hands back tool results. */
  readonly initiator_header?: string
  readonly extra_body?: JsonObject
  /** Top-level body fields that the service rejects. */
  readonly omit_fields?: ReadonlyArray<string>
  /** The service answers only streamed requests. */
  readonly stream_only?: boolean
  /** `code_assist`: Google's wrapper around a native Gemini request and its reply. */
  readonly envelope?: "code_assist"

  readonly max_tokens_field?: "max_tokens" | "max_completion_tokens"
  /** A fixed temperature, or `omit` to send neither it nor `top_p`. */
  readonly temperature?: number | "omit"
  /** The levels the model accepts, each with what to merge into the body. Others are clamped to the nearest. */
  readonly efforts?: Readonly<Partial<Record<Effort, JsonObject>>>
  /** The level to send when none is chosen. */
  readonly default_effort?: Effort
  /** The only level accepted beside tools. */
  readonly effort_with_tools?: Effort
  /** The only level accepted beside a tool choice of `required` or a named tool. */
  readonly effort_with_forced_tool?: Effort
  /** `false`: a tool choice of `required` or a named tool is rejected. */
  readonly forced_tool_choice?: boolean
  /** How to ask for JSON: natively with a schema, natively without one, or only in words. */
  readonly structured_output?: "schema" | "json_object" | "prompt"
  /** The route takes prompt-cache markers. */
  readonly cache_markers?: boolean

  /** Chat Completions: `own` sends a model its own `reasoning_content` back; `padded` also fills it in where absent. */
  readonly reasoning_replay?: "own" | "padded"
  /** Chat Completions: message content is always an array of parts. */
  readonly array_content?: boolean
  /** Tool-call ids must be exactly nine letters and digits. */
  readonly nine_character_ids?: boolean
  /** Chat Completions: tool-call ids may hold only letters, digits, `_` and `-`. */
  readonly plain_ids?: boolean
  /** A system message may stand in the middle of a conversation. Otherwise it is moved to the start. */
  readonly system_turns?: boolean
  /** A user message may not follow a tool message directly. */
  readonly assistant_after_tool?: boolean
  /** Responses: `custom` and `namespace` tools and `additional_tools` are taken. Otherwise they become functions. */
  readonly custom_tools?: boolean
  /** Gemini: tool calls need a thought signature and an id, and a tool result may hold an image. */
  readonly signed_calls?: boolean
  /** Bedrock: a tool result may have a status and hold an image. */
  readonly rich_tool_results?: boolean
}
