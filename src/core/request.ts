import type { ApiMode } from "./api-mode.ts"
import type { Effort } from "./effort.ts"
import type { JsonObject } from "./json.ts"

/** One model call in no protocol's shape. Every attempt renders it afresh, and nothing changes it. */
export interface Request {
  readonly messages: ReadonlyArray<Message>
  readonly tools?: ReadonlyArray<Tool> | undefined
  readonly toolChoice?: ToolChoice | undefined
  readonly parallelToolCalls?: boolean | undefined
  readonly format?: JsonFormat | undefined
  readonly effort?: Effort | undefined
  readonly maxTokens?: number | undefined
  readonly temperature?: number | undefined
  readonly topP?: number | undefined
  readonly stop?: ReadonlyArray<string> | undefined
  readonly native?: NativeRequest | undefined
}

/** Fields that a gateway client sent and Locum does not know. They reach a provider of the same protocol only. */
export interface Native {
  readonly protocol: ApiMode
  readonly fields: JsonObject
}

export interface NativeRequest extends Native {
  /** Protocol headers such as `anthropic-beta`. Never the client's credential. */
  readonly headers?: Readonly<Record<string, string>> | undefined
  /** Tools that are not plain functions, such as a vendor's web search. */
  readonly tools?: ReadonlyArray<JsonObject> | undefined
}

export interface Message {
  readonly role: "system" | "user" | "assistant" | "tool"
  readonly parts: ReadonlyArray<Part>
  readonly native?: Native | undefined
}

export type Part = Text | Media | Reasoning | ToolCall | ToolResult | Opaque

/** Who issued a part, and the signature or ciphertext that only the issuer accepts back. */
export interface Seal {
  /**
   * A digest of endpoint, account and model. For a signature that a gateway client brought from elsewhere it is the
   * protocol's name, and any route of that protocol may try it.
   */
  readonly origin: string
  /** In a form that the issuing protocol chose. */
  readonly data?: string | undefined
}

export interface Text {
  readonly type: "text"
  readonly text: string
  readonly seal?: Seal | undefined
  readonly native?: Native | undefined
}

/** An image or a document. */
export interface Media {
  readonly type: "media"
  readonly mediaType: string
  /** Base64, or an address for the provider to fetch. */
  readonly data: string | URL
  readonly fileName?: string | undefined
  readonly native?: Native | undefined
}

export interface Reasoning {
  readonly type: "reasoning"
  readonly text: string
  readonly seal?: Seal | undefined
}

export interface ToolCall {
  readonly type: "tool-call"
  readonly id: string
  readonly name: string
  readonly input: JsonObject
  /** The arguments as they were written, where `input` may hold a rounded number. */
  readonly exact?: string | undefined
  readonly seal?: Seal | undefined
  readonly native?: Native | undefined
}

export interface ToolResult {
  readonly type: "tool-result"
  readonly id: string
  readonly content: ReadonlyArray<Text | Media | Opaque>
  readonly isError: boolean
  readonly native?: Native | undefined
}

/** A whole block or item of a type that Locum does not know. */
export interface Opaque {
  readonly type: "opaque"
  readonly native: Native
}

export interface Tool {
  readonly name: string
  readonly description?: string | undefined
  /** A JSON Schema. */
  readonly parameters: JsonObject
  readonly strict?: boolean | undefined
  readonly native?: Native | undefined
}

export type ToolChoice = "auto" | "none" | "required" | { readonly name: string }

/** Asks for JSON: any object, or one that fits a schema. */
export interface JsonFormat {
  readonly name: string
  readonly schema?: JsonObject | undefined
  readonly strict?: boolean | undefined
}
