import { isObject, type Json, type JsonObject } from "../../../core/json.ts"
import type { JsonFormat, Media, Message, Opaque, Part, Request, Text, ToolChoice } from "../../../core/request.ts"
import { type ClientTool, flatName, type ResponsesNative } from "../../../protocols/codex-responses/client-tools.ts"
import { pdf } from "../../../protocols/hand-off/media.ts"
import { omit } from "../../../protocols/json.ts"
import type { ClientHeaders } from "../dialect.ts"
import {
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
  string
} from "../fields.ts"
import { headersMatching, passthrough } from "../native.ts"
import { foreign, type Parcel, resealed, signedReasoning } from "../seals.ts"
import { ANY_IMAGE, inlineFile, mediaAt, schemaFormat, toolArguments } from "../values.ts"
import { addTools, clientTools, type Toolbox } from "./tools.ts"

const PROTOCOL = "codex_responses"
const { beyond, opaque } = passthrough(PROTOCOL)

// An item's `id` is never passed on: it is the gateway's or the client's own, and no provider knows it.
const unknownOf = {
  // `reasoning` and `text` are read too, but hold more than Locum knows.
  body: beyond(
    "model input instructions stream stream_options tools parallel_tool_calls max_output_tokens temperature top_p background"
  ),
  message: beyond("type id status role content"),
  // The last three come with a reply, and clients send them back by echoing it.
  text: beyond("type text annotations logprobs parsed"),
  media: beyond("type image_url file_data file_url filename"),
  call: beyond("type id status call_id name namespace arguments input parsed_arguments"),
  result: beyond("type id status call_id name namespace output")
}

const STATELESS = "the gateway stores nothing, so send the whole conversation as input"

const contentPart = (part: JsonObject, path: string): Text | Media | Opaque => {
  switch (string(part.type, `${path}.type`)) {
    case "input_text":
    case "output_text":
      return { type: "text", text: string(part.text, `${path}.text`), native: unknownOf.text(part) }
    case "refusal":
      return { type: "text", text: string(part.refusal, `${path}.refusal`) }
    case "input_image":
      if (!part.image_url) return opaque(part)
      return { ...mediaAt(part.image_url, `${path}.image_url`, ANY_IMAGE), native: unknownOf.media(part) }
    case "input_file":
      if (part.file_data) return { ...inlineFile(part, path), native: unknownOf.media(part) }
      if (!part.file_url) return opaque(part)
      return { ...mediaAt(part.file_url, `${path}.file_url`, pdf), native: unknownOf.media(part) }
    default:
      return opaque(part)
  }
}

const content: Read<ReadonlyArray<Text | Media | Opaque>> = (value, path) =>
  typeof value === "string" ? [{ type: "text", text: value }] : each(value, path, contentPart)

const reasoning = (item: JsonObject, path: string): Part | Parcel => {
  const textIn = (field: string) =>
    each(item[field] ?? [], `${path}.${field}`, (part, at) => string(part.text, `${at}.text`)).join("\n\n")
  const sealed = optional(string, item.encrypted_content, `${path}.encrypted_content`)
  return signedReasoning(textIn("summary") || textIn("content"), sealed, foreign(PROTOCOL, sealed))
}

const namedTool = (item: JsonObject, path: string): ClientTool => ({
  name: string(item.name, `${path}.name`),
  namespace: optional(string, item.namespace, `${path}.namespace`),
  custom: item.type === "custom_tool_call"
})

const toolCall = (item: JsonObject, path: string, { originals }: Toolbox): Part => {
  const tool = namedTool(item, path)
  const name = flatName(tool)
  if (!originals.has(name)) originals.set(name, tool)
  return {
    type: "tool-call",
    id: string(item.call_id, `${path}.call_id`),
    name,
    ...(tool.custom
      ? { input: { input: string(item.input, `${path}.input`) } }
      : toolArguments(string(item.arguments, `${path}.arguments`))),
    native: unknownOf.call(item)
  }
}

const roles = oneOf(["user", "assistant", "system", "developer"])

/** A run of the model's own items is one turn. */
const conversation = (input: Json | undefined, toolbox: Toolbox): Array<Message> => {
  if (typeof input === "string") return [{ role: "user", parts: [{ type: "text", text: input }] }]
  const messages: Array<Message> = []
  let turn: Array<Part | Parcel> = []
  const endTurn = () => {
    if (turn.length > 0) messages.push({ role: "assistant", parts: resealed(turn) })
    turn = []
  }
  each(input, "input", (item, path) => {
    const type = optional(string, item.type, `${path}.type`) ?? "message"
    refuse(type === "item_reference", path, `${STATELESS}, which most clients do if store is false`)
    if (type === "additional_tools") {
      addTools(toolbox, item.tools, `${path}.tools`)
      toolbox.additional.push(omit(item, "id"))
    } else if (type === "reasoning") turn.push(reasoning(item, path))
    else if (type === "function_call" || type === "custom_tool_call") turn.push(toolCall(item, path, toolbox))
    else if (type === "function_call_output" || type === "custom_tool_call_output") {
      endTurn()
      const id = string(item.call_id, `${path}.call_id`)
      const output = content(item.output, `${path}.output`)
      const native = unknownOf.result(item)
      messages.push({ role: "tool", parts: [{ type: "tool-result", id, content: output, isError: false, native }] })
    } else if (type !== "message") turn.push(opaque(item))
    else {
      const role = roles(item.role, `${path}.role`)
      const parts = content(item.content, `${path}.content`)
      const native = unknownOf.message(item)
      if (role === "assistant") {
        for (const part of parts) turn.push(part.type === "text" ? { ...part, native } : part)
      } else {
        endTurn()
        messages.push({ role: role === "user" ? role : "system", parts, native })
      }
    }
  })
  endTurn()
  return messages
}

/** `undefined` for a choice among the vendor's own tools, which is passed on as it came. */
const toolChoice: Read<ToolChoice | undefined> = (value, path) => {
  if (!isObject(value)) return oneOf(["auto", "none", "required"])(value, path)
  refuse(value.type === "allowed_tools", path, "list only the allowed tools under tools")
  return value.type === "function" || value.type === "custom" ? { name: flatName(namedTool(value, path)) } : undefined
}

const format: Read<JsonFormat | undefined> = (value, path) => {
  const asked = object(value, path)
  const type = oneOf(["text", "json_object", "json_schema"])(asked.type, `${path}.type`)
  return type === "text" ? undefined : schemaFormat(asked, path)
}

/** Codex's `x-openai-internal-*` headers describe the request's own layout, which is not the one sent on. */
const PROTOCOL_HEADERS = /^(?:session-id$|thread-id$|x-client-request-id$|openai-beta$|x-codex-|x-openai-(?!internal-))/

/** Adds the request's tools to `toolbox`. */
export const decodeRequest = (body: JsonObject, headers: ClientHeaders, toolbox: Toolbox): Request => {
  for (const field of ["previous_response_id", "conversation", "prompt"]) refuse(body[field], field, STATELESS)
  refuse(body.background, "background", "the gateway stores nothing, so wait for the reply or stream it")
  addTools(toolbox, body.tools, "tools")
  const instructions = optional(string, body.instructions, "instructions")
  const turns = nonEmpty(conversation(body.input, toolbox), "input")
  const choice = optional(toolChoice, body.tool_choice, "tool_choice")
  const native: ResponsesNative = {
    protocol: PROTOCOL,
    fields: unknownOf.body(choice ? omit(body, "tool_choice") : body)?.fields ?? {},
    headers: headersMatching(headers, PROTOCOL_HEADERS),
    tools: toolbox.hosted.length > 0 ? toolbox.hosted : undefined,
    clientTools: clientTools(toolbox, body)
  }
  return {
    messages: instructions ? [{ role: "system", parts: [{ type: "text", text: instructions }] }, ...turns] : turns,
    tools: toolbox.functions.size > 0 ? Array.from(toolbox.functions.values()) : undefined,
    toolChoice: choice,
    parallelToolCalls: optional(boolean, body.parallel_tool_calls, "parallel_tool_calls"),
    format: optional(format, optional(object, body.text, "text")?.format, "text.format"),
    effort: optional(effort, optional(object, body.reasoning, "reasoning")?.effort, "reasoning.effort"),
    maxTokens: optional(count, body.max_output_tokens, "max_output_tokens"),
    temperature: optional(number, body.temperature, "temperature"),
    topP: optional(number, body.top_p, "top_p"),
    native
  }
}
