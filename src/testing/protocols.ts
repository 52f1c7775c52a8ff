import type { Protocol } from "./call.ts"
import { anthropicRules } from "./rules/anthropic.ts"
import { bedrockRules } from "./rules/bedrock.ts"
import { chatRules } from "./rules/chat.ts"
import { geminiRules } from "./rules/gemini.ts"
import { responsesRules } from "./rules/responses.ts"
import type { Rule } from "./rules/rule.ts"
import { anthropic } from "./wire/anthropic.ts"
import { bedrock } from "./wire/bedrock.ts"
import { chat } from "./wire/chat.ts"
import { gemini } from "./wire/gemini.ts"
import { responses } from "./wire/responses.ts"
import type { Wire } from "./wire/wire.ts"

/** The protocols that a fake speaks. */
export const protocols: ReadonlyArray<Protocol> = [
  "chat_completions",
  "codex_responses",
  "anthropic_messages",
  "gemini_native",
  "bedrock_converse"
]

interface Service {
  /** The end of a call's path. Where the path names the model and asks for a stream, its groups say so. */
  readonly path: RegExp
  /** What the vendor's base URL ends with. */
  readonly basePath: string
  readonly defaultModel: string
  readonly wire: Wire
  readonly rules: Rule
}

export const services: Readonly<Record<Protocol, Service>> = {
  chat_completions: {
    path: /\/chat\/completions$/,
    basePath: "/v1",
    defaultModel: "gpt-4.1",
    wire: chat,
    rules: chatRules
  },
  codex_responses: {
    path: /\/responses$/,
    basePath: "/v1",
    defaultModel: "gpt-5.2",
    wire: responses,
    rules: responsesRules
  },
  anthropic_messages: {
    path: /\/v1\/messages$/,
    basePath: "",
    defaultModel: "claude-sonnet-4-6",
    wire: anthropic,
    rules: anthropicRules
  },
  gemini_native: {
    path: /\/models\/(?<model>[^/]+):(?:generateContent|(?<stream>streamGenerateContent))$/,
    basePath: "/v1beta",
    defaultModel: "gemini-3-flash-preview",
    wire: gemini,
    rules: geminiRules
  },
  bedrock_converse: {
    path: /\/model\/(?<model>[^/]+)\/converse(?<stream>-stream)?$/,
    basePath: "",
    defaultModel: "anthropic.claude-sonnet-4-6",
    wire: bedrock,
    rules: bedrockRules
  }
}

export const codexPath = "/backend-api/codex"
