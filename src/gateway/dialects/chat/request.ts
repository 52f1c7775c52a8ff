import { isObject, type Json, type JsonObject } from "../../../core/json.ts"
import type {
  JsonFormat,
  Media,
  Message,
  Native,
  Opaque,
  Part,
  Request,
  Text,
  Tool,
  ToolCall,
  ToolChoice
} from "../../../core/request.ts"
import {
  array,
  boolean,
  count,
  each,
  effort,
  nonEmpty,
  number,
  object,
  oneOf,
  optional,
  type Read,
  refuse,
  string,
  strings
} from "../fields.ts"
import { passthrough } from "../native.ts"
import { foreign, type Parcel, resealed, thoughtSignature, unpack } from "../seals.ts"
import { ANY_IMAGE, functionTool, inlineFile, mediaAt, schemaFormat, toolArguments } from "../values.ts"

const PROTOCOL = "chat_completions"
const { beyond, opaque } = passthrough(PROTOCOL)

const unknownOf = {
  body: beyond(
    "model messages stream stream_options tools tool_choice parallel_tool_calls response_format reasoning_effort max_tokens max_completion_tokens temperature top_p stop n"
  ),
  message: beyond("role content tool_call_id"),
  // `parsed` and `annotations` come with a reply, and clients send them back by echoing it.
  assistant: beyond("role content refusal tool_calls reasoning reasoning_content reasoning_details parsed annotations"),
  part: beyond("type text refusal image_url file input_audio"),
  image: beyond("url"),
  call: beyond("id type function index extra_content"),
  tool: beyond("type function"),
  function: beyond("name description parameters strict")
}

/** An object's unknown fields, with those of the object under `key`. */
const nested = (outer: Native | undefined, key: string, inner: Native | undefined): Native | undefined =>
  inner ? { protocol: PROTOCOL, fields: { ...outer?.fields, [key]: inner.fields } } : outer

const contentPart = (part: JsonObject, path: string): Text | Media | Opaque => {
  const type = string(part.type, `${path}.type`)
  const native = unknownOf.part(part)
  if (type === "text" || type === "refusal")
    return { type: "text", text: string(part[type], `${path}.${type}`), native }
  if (type === "image_url") {
    const image = object(part.image_url, `${path}.image_url`)
    return {
      ...mediaAt(image.url, `${path}.image_url.url`, ANY_IMAGE),
      native: nested(native, "image_url", unknownOf.image(image))
    }
  }
  if (type === "file" && isObject(part.file) && part.file.file_data) {
    return { ...inlineFile(part.file, `${path}.file`), native }
  }
  if (type === "input_audio") {
    const audio = object(part.input_audio, `${path}.input_audio`)
    const mediaType = `audio/${string(audio.format, `${path}.input_audio.format`)}`
    return { type: "media", mediaType, data: string(audio.data, `${path}.input_audio.data`), native }
  }
  return opaque(part)
}

const content: Read<ReadonlyArray<Text | Media | Opaque>> = (value, path) =>
  typeof value === "string" ? [{ type: "text", text: value }] : each(value, path, contentPart)

const toolCall = (call: JsonObject, path: string): ToolCall => {
  const called = object(call.function, `${path}.function`)
  const signature = thoughtSignature(call.extra_content)
  return {
    type: "tool-call",
    id: string(call.id, `${path}.id`),
    name: string(called.name, `${path}.function.name`),
    ...toolArguments(
      isObject(called.arguments)
        ? called.arguments
        : (optional(string, called.arguments, `${path}.function.arguments`) ?? "")
    ),
    seal: signature === undefined ? undefined : (unpack(signature)?.seal ?? foreign(PROTOCOL, signature)),
    native: unknownOf.call(call)
  }
}

const reasoningOf = (message: JsonObject, path: string): ReadonlyArray<Part | Parcel> => {
  const details = optional(array, message.reasoning_details, `${path}.reasoning_details`) ?? []
  const parcels = details.flatMap((detail) => (isObject(detail) && unpack(detail.data)) || [])
  if (parcels.length > 0) return parcels
  const text = [message.reasoning_content, message.reasoning].find((value) => typeof value === "string") ?? ""
  const data = details.length > 0 ? JSON.stringify(details) : undefined
  return text === "" && data === undefined ? [] : [{ type: "reasoning", text, seal: foreign(PROTOCOL, data) }]
}

const assistant = (message: JsonObject, path: string): Message => {
  refuse(message.function_call, `${path}.function_call`, "use tool_calls")
  const reasoning = reasoningOf(message, path)
  const followsText = (item: Part | Parcel) => "on" in item && item.on === "text"
  return {
    role: "assistant",
    parts: resealed([
      ...reasoning.filter((item) => !followsText(item)),
      ...(optional(content, message.content ?? message.refusal, `${path}.content`) ?? []),
      ...reasoning.filter(followsText),
      ...each(message.tool_calls ?? [], `${path}.tool_calls`, toolCall)
    ]),
    native: unknownOf.assistant(message)
  }
}

const roles = oneOf(["user", "assistant", "tool", "system", "developer"])

const message = (source: JsonObject, path: string): Message => {
  const role = roles(source.role, `${path}.role`)
  if (role === "assistant") return assistant(source, path)
  if (role !== "tool") {
    const parts = content(source.content, `${path}.content`)
    return { role: role === "user" ? role : "system", parts, native: unknownOf.message(source) }
  }
  const id = string(source.tool_call_id, `${path}.tool_call_id`)
  const result = optional(content, source.content, `${path}.content`) ?? []
  const native = unknownOf.message(source)
  return { role, parts: [{ type: "tool-result", id, content: result, isError: false, native }] }
}

const toolsOf = (value: Json | undefined) => {
  const functions: Array<Tool> = []
  const others: Array<JsonObject> = []
  each(value ?? [], "tools", (tool, path) => {
    const type = string(tool.type, `${path}.type`)
    refuse(type === "custom", `${path}.type`, "send a function tool, or send custom tools to /v1/responses")
    if (type !== "function") return others.push(tool)
    const declared = object(tool.function, `${path}.function`)
    const native = nested(unknownOf.tool(tool), "function", unknownOf.function(declared))
    return functions.push({ native, ...functionTool(declared, `${path}.function`) })
  })
  return { functions, others }
}

const toolChoice: Read<ToolChoice> = (value, path) => {
  if (!isObject(value)) return oneOf(["auto", "none", "required"])(value, path)
  refuse(value.type === "allowed_tools", path, "list only the allowed tools under tools")
  oneOf(["function"])(value.type, `${path}.type`)
  return { name: string(object(value.function, `${path}.function`).name, `${path}.function.name`) }
}

const format: Read<JsonFormat | undefined> = (value, path) => {
  const asked = object(value, path)
  const type = oneOf(["text", "json_object", "json_schema"])(asked.type, `${path}.type`)
  if (type === "text") return undefined
  // llama.cpp and others take a schema beside `json_object`.
  if (type === "json_object") return schemaFormat(asked, path)
  return schemaFormat(object(asked.json_schema, `${path}.json_schema`), `${path}.json_schema`)
}

export const decodeRequest = (body: JsonObject): Request => {
  refuse((optional(count, body.n, "n") ?? 1) > 1, "n", "one call gives one answer, so leave it out or send 1")
  refuse(body.functions, "functions", "use tools")
  refuse(body.function_call, "function_call", "use tool_choice")
  refuse(body.audio, "audio", "replies hold text and tool calls only")
  const { functions, others } = toolsOf(body.tools)
  const native = unknownOf.body(body)
  return {
    messages: nonEmpty(each(body.messages, "messages", message), "messages"),
    tools: functions.length > 0 ? functions : undefined,
    toolChoice: optional(toolChoice, body.tool_choice, "tool_choice"),
    parallelToolCalls: optional(boolean, body.parallel_tool_calls, "parallel_tool_calls"),
    format: optional(format, body.response_format, "response_format"),
    effort:
      optional(effort, body.reasoning_effort, "reasoning_effort") ??
      (isObject(body.reasoning) ? optional(effort, body.reasoning.effort, "reasoning.effort") : undefined),
    maxTokens:
      optional(count, body.max_completion_tokens, "max_completion_tokens") ??
      optional(count, body.max_tokens, "max_tokens"),
    temperature: optional(number, body.temperature, "temperature"),
    topP: optional(number, body.top_p, "top_p"),
    stop: typeof body.stop === "string" ? [body.stop] : optional(strings, body.stop, "stop"),
    native: others.length > 0 ? { protocol: PROTOCOL, fields: native?.fields ?? {}, tools: others } : native
  }
}
