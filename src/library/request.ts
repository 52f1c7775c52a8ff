import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Prompt from "effect/ai/Prompt"
import * as AiTool from "effect/ai/Tool"
import * as Predicate from "effect/Predicate"
import type * as Schema from "effect/Schema"
import type { JsonObject } from "../core/json.ts"
import type { Media, Message, Part, Request, Text, Tool, ToolChoice } from "../core/request.ts"
import type { CallOptions } from "./call-options.ts"
import { sealOf } from "./seal.ts"

/** Throws if a tool or the output has a schema that JSON Schema cannot express. */
export const requestOf = (provider: LanguageModel.ProviderOptions, options: CallOptions): Request => {
  const { prompt, tools, toolChoice, responseFormat } = provider
  return {
    messages: prompt.content.map(messageOf),
    tools: tools.length > 0 ? tools.map(toolOf) : undefined,
    toolChoice: tools.length > 0 ? choiceOf(toolChoice) : undefined,
    format:
      responseFormat.type === "json"
        ? { name: responseFormat.objectName, schema: outputSchemaOf(responseFormat.schema) }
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

const DATA_URL = /^data:[^,]{0,200};base64,/

const mediaOf = ({ mediaType, data, fileName }: Prompt.FilePart): Media => {
  if (data instanceof Uint8Array) {
    const base64 = Buffer.from(data.buffer, data.byteOffset, data.length).toString("base64")
    return { type: "media", mediaType, fileName, data: base64 }
  }
  const text = String(data)
  const isAddress = !DATA_URL.test(text) && (data instanceof URL || /^(https?|gs|s3):\/\//i.test(text))
  return { type: "media", mediaType, fileName, data: isAddress ? new URL(text) : text.replace(DATA_URL, "") }
}

const choiceOf = (choice: LanguageModel.ProviderOptions["toolChoice"]): ToolChoice => {
  if (typeof choice === "string") return choice
  return "tool" in choice ? { name: choice.tool } : (choice.mode ?? "auto")
}

/** Making a JSON Schema costs more than the rest of a call. */
const once = <Key extends object, Value>(make: (key: Key) => Value) => {
  const made = new WeakMap<Key, Value>()
  return (key: Key): Value => {
    const value = made.get(key) ?? make(key)
    made.set(key, value)
    return value
  }
}

const toolOf = once((tool: AiTool.Any): Tool => {
  if (AiTool.isProviderDefined(tool)) throw new Error(`${tool.name} is one vendor's own tool, and cannot fail over`)
  return {
    name: tool.name,
    description: AiTool.getDescription(tool),
    parameters: AiTool.getJsonSchema(tool) as JsonObject,
    strict: AiTool.getStrictMode(tool)
  }
})

const outputSchemaOf = once(
  (schema: Schema.Top) =>
    AiTool.getJsonSchemaFromSchema(schema, { transformer: LanguageModel.defaultCodecTransformer }) as JsonObject
)
