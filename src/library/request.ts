import type * as LanguageModel from "effect/ai/LanguageModel"
import type * as Prompt from "effect/ai/Prompt"
import * as Predicate from "effect/Predicate"
import type { JsonObject } from "../core/json.ts"
import type { Media, Message, Part, Request, Text, ToolChoice } from "../core/request.ts"
import type { CallOptions } from "./call-options.ts"
import { mediaOf } from "./media.ts"
import { outputOf, toolOf } from "./schemas.ts"
import { sealOf } from "./seal.ts"

/** Throws if a file cannot be sent, or a tool or the output has a schema that JSON Schema cannot express. */
export const requestOf = (provider: LanguageModel.ProviderOptions, options: CallOptions): Request => {
  const { prompt, tools, toolChoice, responseFormat } = provider
  return {
    messages: prompt.content.map(messageOf),
    tools: tools.length > 0 ? tools.map(toolOf) : undefined,
    toolChoice: tools.length > 0 ? choiceOf(toolChoice) : undefined,
    format:
      responseFormat.type === "json"
        ? { name: responseFormat.objectName, schema: outputOf(responseFormat.schema).jsonSchema as JsonObject }
        : undefined,
    effort: options.reasoning,
    maxTokens: options.maxTokens,
    temperature: options.temperature,
    topP: options.topP,
    stop: options.stop
  }
}

export const messageOf = (message: Prompt.Message): Message => {
  if (message.role === "system") return { role: "system", parts: [{ type: "text", text: message.content }] }
  const parts: Array<Part> = []
  for (const source of message.content) {
    const part = partOf(source)
    if (part !== undefined) parts.push(part)
  }
  return { role: message.role, parts }
}

const partOf = (part: Prompt.Part): Part | undefined => {
  switch (part.type) {
    case "text":
    case "reasoning":
      return { type: part.type, text: part.text, seal: sealOf(part.options) }
    case "file":
      return mediaOf(part)
    case "tool-call": {
      const input = Predicate.isObject(part.params) ? (part.params as JsonObject) : {}
      return { type: "tool-call", id: part.id, name: part.name, input, seal: sealOf(part.options) }
    }
    case "tool-result":
      return { type: "tool-result", id: part.id, isError: part.isFailure, content: resultOf(part) }
    case "tool-approval-request":
    case "tool-approval-response":
      return undefined
  }
}

const resultOf = ({ modelOutput, result }: Prompt.ToolResultPart): ReadonlyArray<Text | Media> =>
  modelOutput?.map((part) => (part.type === "file" ? mediaOf(part) : { type: "text", text: part.text })) ?? [
    { type: "text", text: typeof result === "string" ? result : (JSON.stringify(result) ?? "null") }
  ]

const choiceOf = (choice: LanguageModel.ProviderOptions["toolChoice"]): ToolChoice => {
  if (typeof choice === "string") return choice
  return "tool" in choice ? { name: choice.tool } : (choice.mode ?? "auto")
}
