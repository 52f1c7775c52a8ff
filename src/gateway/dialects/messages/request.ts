import type { Effort } from "../../../core/effort.ts"
import type { Json, JsonObject } from "../../../core/json.ts"
import type { Media, Message, Opaque, Part, Request, Text, Tool, ToolChoice } from "../../../core/request.ts"
import { pdf } from "../../../protocols/hand-off/media.ts"
import { redactedPrefix } from "../../../protocols/seals.ts"
import { THREAD_LOST } from "../../problem.ts"
import type { ClientHeaders } from "../dialect.ts"
import {
  boolean,
  count,
  each,
  effort,
  InvalidRequest,
  nonEmpty,
  number,
  object,
  oneOf,
  optional,
  type Read,
  string,
  strings
} from "../fields.ts"
import { headersMatching, passthrough } from "../native.ts"
import { foreign, type Parcel, resealed, signedReasoning } from "../seals.ts"
import { ANY_IMAGE, functionTool, schemaFormat, toolArguments, webAddress } from "../values.ts"

const PROTOCOL = "anthropic_messages"
const { beyond, opaque } = passthrough(PROTOCOL)

const unknownOf = {
  // `thinking` and `output_config` are read too, but Anthropic gets them as they came.
  body: beyond(
    "model messages system stream tools tool_choice max_tokens temperature top_p stop_sequences output_format thread"
  ),
  message: beyond("role content"),
  text: beyond("type text parsed_output"),
  media: beyond("type source"),
  call: beyond("type id name input"),
  result: beyond("type tool_use_id content is_error"),
  tool: beyond("type name description input_schema strict")
}

const media = (block: JsonObject, path: string): Media | Opaque => {
  const source = object(block.source, `${path}.source`)
  const fileName = optional(string, block.title, `${path}.title`)
  const native = unknownOf.media(block)
  if (source.type === "url") {
    const mediaType = block.type === "image" ? ANY_IMAGE : pdf
    return { type: "media", mediaType, data: webAddress(source.url, `${path}.source.url`), fileName, native }
  }
  if (source.type !== "base64" && source.type !== "text") return opaque(block)
  const mediaType = string(source.media_type, `${path}.source.media_type`)
  const given = string(source.data, `${path}.source.data`)
  const data = source.type === "text" ? Buffer.from(given).toString("base64") : given
  return { type: "media", mediaType, data, fileName, native }
}

const plainBlock = (block: JsonObject, path: string): Text | Media | Opaque => {
  const type = string(block.type, `${path}.type`)
  if (type === "text") return { type, text: string(block.text, `${path}.text`), native: unknownOf.text(block) }
  return type === "image" || type === "document" ? media(block, path) : opaque(block)
}

const blocks =
  <A>(read: (block: JsonObject, path: string) => A): Read<Array<A | Text>> =>
  (value, path) =>
    typeof value === "string" ? [{ type: "text", text: value }] : each(value, path, read)

const plainContent = blocks(plainBlock)

const userContent = blocks((block, path): Part => {
  if (block.type !== "tool_result") return plainBlock(block, path)
  return {
    type: "tool-result",
    id: string(block.tool_use_id, `${path}.tool_use_id`),
    content: optional(plainContent, block.content, `${path}.content`) ?? [],
    isError: optional(boolean, block.is_error, `${path}.is_error`) ?? false,
    native: unknownOf.result(block)
  }
})

const assistantContent = blocks((block, path): Part | Parcel => {
  switch (block.type) {
    case "thinking": {
      const signature = optional(string, block.signature, `${path}.signature`)
      return signedReasoning(string(block.thinking, `${path}.thinking`), signature, foreign(PROTOCOL, signature))
    }
    case "redacted_thinking": {
      const data = string(block.data, `${path}.data`)
      return signedReasoning("", data, foreign(PROTOCOL, redactedPrefix + data))
    }
    case "tool_use":
      return {
        type: "tool-call",
        id: string(block.id, `${path}.id`),
        name: string(block.name, `${path}.name`),
        ...toolArguments(object(block.input, `${path}.input`)),
        native: unknownOf.call(block)
      }
    default:
      return plainBlock(block, path)
  }
})

/** Claude Code's note for Anthropic's billing is no instruction, and would spoil another provider's prompt cache. */
const systemContent = blocks((block, path) =>
  typeof block.text === "string" && block.text.startsWith("x-anthropic-billing-header")
    ? opaque(block)
    : plainBlock(block, path)
)

const roles = oneOf(["user", "assistant", "system"])

const turn = (source: JsonObject, path: string): Message | ReadonlyArray<Message> => {
  const role = roles(source.role, `${path}.role`)
  const native = unknownOf.message(source)
  const at = `${path}.content`
  if (role === "assistant") return { role, parts: resealed(assistantContent(source.content, at)), native }
  if (role === "system") return { role, parts: plainContent(source.content, at), native }
  const parts = userContent(source.content, at)
  const results = parts.filter((part) => part.type === "tool-result")
  if (results.length === 0) return { role, parts, native }
  const others = parts.filter((part) => part.type !== "tool-result")
  const answers: Message = { role: "tool", parts: results, native }
  return others.length === 0 ? answers : [answers, { role, parts: others }]
}

const toolsOf = (value: Json | undefined) => {
  const functions: Array<Tool> = []
  const others: Array<JsonObject> = []
  each(value ?? [], "tools", (tool, path) =>
    (tool.type ?? "custom") === "custom"
      ? functions.push({
          ...functionTool(tool, path, "input_schema"),
          native: unknownOf.tool(tool)
        })
      : others.push(tool)
  )
  return { functions, others }
}

const toolChoice = (choice: JsonObject): ToolChoice => {
  const type = oneOf(["auto", "none", "any", "tool"])(choice.type, "tool_choice.type")
  if (type === "tool") return { name: string(choice.name, "tool_choice.name") }
  return type === "any" ? "required" : type
}

/** The level whose usual budget is nearest, for providers that take a level. */
const effortOfThinking = (thinking: JsonObject | undefined): Effort | undefined => {
  if (thinking?.type === "disabled") return "none"
  if (thinking?.type !== "enabled") return undefined
  const budget = count(thinking.budget_tokens, "thinking.budget_tokens")
  return budget <= 4096 ? "low" : budget <= 12_288 ? "medium" : "high"
}

/** The protocol demands a cap, so clients that want none send Claude's ceiling, which most other models reject. */
const NO_CAP = 128_000

export const decodeRequest = (body: JsonObject, headers: ClientHeaders): Request => {
  if (optional(object, body.thread, "thread")?.type === "continue") {
    throw new InvalidRequest("thread", "is not kept by the gateway, so send the whole conversation.", THREAD_LOST)
  }
  const system = optional(systemContent, body.system, "system")
  const turns = nonEmpty(each(body.messages, "messages", turn), "messages").flat()
  const { functions, others } = toolsOf(body.tools)
  const choice = optional(object, body.tool_choice, "tool_choice")
  const output = optional(object, body.output_config, "output_config")
  const format = optional(object, output?.format ?? body.output_format, "output_config.format")
  const cap = optional(count, body.max_tokens, "max_tokens")
  const isUncapped = cap !== undefined && cap >= NO_CAP
  const fields = unknownOf.body(body)?.fields ?? {}
  const thinking = effortOfThinking(optional(object, body.thinking, "thinking"))
  return {
    messages: system ? [{ role: "system", parts: system }, ...turns] : turns,
    tools: functions.length > 0 ? functions : undefined,
    toolChoice: choice && toolChoice(choice),
    parallelToolCalls: choice?.disable_parallel_tool_use === true ? false : undefined,
    format: format && schemaFormat(format, "output_config.format"),
    effort: thinking ?? optional(effort, output?.effort, "output_config.effort"),
    maxTokens: isUncapped ? undefined : cap,
    temperature: optional(number, body.temperature, "temperature"),
    topP: optional(number, body.top_p, "top_p"),
    stop: optional(strings, body.stop_sequences, "stop_sequences"),
    native: {
      protocol: PROTOCOL,
      fields: isUncapped ? { max_tokens: cap, ...fields } : fields,
      headers: headersMatching(headers, /^anthropic-/),
      tools: others.length > 0 ? others : undefined
    }
  }
}
