import { isObject, type JsonObject } from "../core/json.ts"
import type { Call } from "./call.ts"
import { type Field, isList, isSet, list, object, objects, string } from "./json.ts"
import type { Turn } from "./wire/wire.ts"

export interface Claude {
  readonly family: string
  /** 406 for 4.6. */
  readonly version: number
}

/** Reads `claude-opus-4-6`, `claude-3-7-sonnet-20250219` and Bedrock's forms. Other names get no model's rules. */
export const claudeOf = (model: string): Claude | undefined => {
  const match = /claude-(?:([a-z]+)-)?(\d)(?:[-.](\d{1,2})(?!\d))?(?:-([a-z]+))?/.exec(model)
  if (!match) return undefined
  return { family: match[1] ?? match[4] ?? "", version: Number(match[2]) * 100 + Number(match[3] ?? 0) }
}

export const blocksOf = (content: Field): ReadonlyArray<JsonObject> =>
  typeof content === "string" ? [{ type: "text", text: content }] : objects(content)

export const isThinking = ({ type }: JsonObject = {}): boolean => type === "thinking" || type === "redacted_thinking"

const canonical = (value: Field): unknown => {
  if (isList(value)) return value.map(canonical)
  if (!isObject(value)) return value
  const keys = Object.keys(value).filter((key) => key !== "cache_control")
  return keys.sort().map((key) => [key, canonical(value[key])])
}

/** What thinking is bound to from 5.1 on: the system prompt, the tools, and the messages before `end`. */
export const bindingOf = ({ model, body }: Call, end?: number): string => {
  if ((claudeOf(model)?.version ?? 0) < 501) return ""
  const earlier = objects(body.messages).slice(0, end)
  const said = earlier.map(({ content }) => blocksOf(content).filter((block) => !isThinking(block)))
  return JSON.stringify(canonical([blocksOf(body.system), objects(body.tools), said]))
}

/** What a signature covers. Each of a message's two blocks covers the other's presence, so neither can go alone. */
export const signedText = (thinking: string | undefined, paired: boolean): string => JSON.stringify([thinking, paired])

/** The signature of a turn's thinking and the data of its redacted thinking, where it has them. */
export const sealsOf = (
  { reasoning, redactedReasoning }: Turn,
  call: Call
): { signature?: string; redacted?: string } => {
  const sign = (thinking: string | undefined, paired: boolean): string =>
    call.signer.sign(signedText(thinking, paired), bindingOf(call))
  return {
    signature: reasoning.length > 0 ? sign(reasoning.join(""), redactedReasoning) : undefined,
    redacted: redactedReasoning ? sign(undefined, reasoning.length > 0) : undefined
  }
}

const blockFromConverse = ({ text, image, toolUse, toolResult, reasoningContent }: JsonObject): JsonObject => {
  if (isSet(text)) return { type: "text", text }
  if (isObject(image)) {
    const data = string(object(image.source).bytes)
    return { type: "image", source: { type: "base64", media_type: `image/${string(image.format)}`, data } }
  }
  if (isObject(toolUse)) {
    return { type: "tool_use", id: string(toolUse.toolUseId), name: string(toolUse.name), input: toolUse.input ?? null }
  }
  if (isObject(toolResult)) {
    const content = blocksFromConverse(toolResult.content).filter(({ type }) => type === "image")
    return {
      type: "tool_result",
      tool_use_id: string(toolResult.toolUseId),
      is_error: toolResult.status === "error",
      content
    }
  }
  if (!isObject(reasoningContent)) return { type: "document" }
  if (isSet(reasoningContent.redactedContent))
    return { type: "redacted_thinking", data: reasoningContent.redactedContent }
  const { text: thinking = "", signature = null } = object(reasoningContent.reasoningText)
  return { type: "thinking", thinking, signature }
}

/** Converse marks the cache with a block of its own, where Messages marks the block before it. */
const withMarkers = (blocks: Field, convert: (block: JsonObject) => JsonObject): ReadonlyArray<JsonObject> =>
  objects(blocks).flatMap((block, index, all) => {
    const marker = all[index + 1]?.cachePoint
    return isSet(block.cachePoint) ? [] : [{ ...convert(block), ...(isSet(marker) && { cache_control: marker }) }]
  })

const blocksFromConverse = (blocks: Field): ReadonlyArray<JsonObject> => withMarkers(blocks, blockFromConverse)

/** A Converse request as the Messages request that Bedrock passes to Claude. */
export const fromConverse = (call: Call): Call => {
  const { messages, system, inferenceConfig, toolConfig, additionalModelRequestFields } = call.body
  const { maxTokens = null, temperature = null, topP = null } = object(inferenceConfig)
  const { anthropic_beta: betas, ...claudeFields } = object(additionalModelRequestFields)
  const { tools, toolChoice } = object(toolConfig)
  return {
    ...call,
    headers: { "anthropic-beta": list(betas).join(",") },
    body: {
      messages: objects(messages).map(({ role = null, content }) => ({ role, content: blocksFromConverse(content) })),
      system: blocksFromConverse(system),
      tools: withMarkers(tools, ({ toolSpec }) => {
        const { name = null, inputSchema, strict = false } = object(toolSpec)
        return { name, input_schema: object(object(inputSchema).json), strict }
      }),
      tool_choice: { type: Object.keys(object(toolChoice))[0] ?? "auto" },
      max_tokens: maxTokens,
      temperature,
      top_p: topP,
      ...claudeFields
    }
  }
}
