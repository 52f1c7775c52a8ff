import type * as Chat from "openai/resources/chat/completions"
import type { Json } from "../../core/json.ts"
import type { JsonFormat, Media, Request, Text, Tool, ToolCall } from "../../core/request.ts"
import { argumentsOf } from "../../core/tool-arguments.ts"
import type { Traits } from "../../providers/traits.ts"
import { assemble, endingIn } from "../assemble.ts"
import { cacheMarkerOf } from "../hand-off/cache.ts"
import type { Dialect } from "../hand-off/dialect.ts"
import type { AssistantTurn, Turn } from "../hand-off/history.ts"
import { handOff } from "../hand-off/index.ts"
import { chatAudioFormats, isImage, urlOf } from "../hand-off/media.ts"
import { isPlainId } from "../hand-off/names.ts"
import { verbatim, withNative } from "../hand-off/native.ts"
import { type Answer, type Content, textOf } from "../hand-off/parts.ts"
import { openAiStrictSchema } from "../hand-off/schemas.ts"
import { asArray, merge, stringify } from "../json.ts"
import type { Rendered, Target } from "../protocol.ts"
import { unsignedCall } from "../seals.ts"

const protocol = "chat_completions"
const effortControls = [
  { field: "reasoning_effort" },
  { field: "reasoning", key: "effort" },
  { field: "thinking", key: "type" }
]

const dialectFor = (request: Request, traits: Traits): Dialect => {
  const translated = (request.native?.protocol ?? protocol) !== protocol
  return {
    protocol,
    acceptsId: (id, issuedHere) =>
      id !== "" && (issuedHere || (id.length <= 40 && (!traits.plain_ids || isPlainId(id)))),
    // Some chat templates reject a late system message, which a client of another protocol cannot know.
    systemTurns: (traits.system_turns ?? (!translated && !traits.assistant_after_tool)) ? "anywhere" : "nowhere",
    unsignedReasoning: traits.reasoning_replay !== undefined,
    structuredOutput: traits.structured_output ?? "schema",
    strictSchema: openAiStrictSchema,
    effortControls,
    maxStops: translated ? 4 : Infinity
  }
}

const mediaPart = (media: Media): Chat.ChatCompletionContentPart => {
  if (isImage(media)) return { type: "image_url", image_url: { url: urlOf(media) } }
  const format = chatAudioFormats.get(media.mediaType)
  return format === undefined
    ? { type: "file", file: { filename: media.fileName ?? "document.pdf", file_data: urlOf(media) } }
    : { type: "input_audio", input_audio: { format, data: String(media.data) } }
}

const textPart = (part: Text): Chat.ChatCompletionContentPartText => withNative({ type: "text", text: part.text }, part)

const anyPart = (part: Content): Chat.ChatCompletionContentPart =>
  part.type === "text" ? textPart(part) : part.type === "media" ? withNative(mediaPart(part), part) : verbatim(part)

/** A string wherever one will do, because not every host takes an array. */
const isPlain = (parts: ReadonlyArray<Content>, traits: Traits): boolean =>
  !traits.array_content && parts.every((part) => part.type === "text" && part.native === undefined)

const textContent = (parts: ReadonlyArray<Content>, separator: string, traits: Traits) =>
  isPlain(parts, traits)
    ? textOf(parts, separator)
    : parts.flatMap((part): Array<Chat.ChatCompletionContentPartText> =>
        part.type === "text" ? [textPart(part)] : part.type === "opaque" ? [verbatim(part)] : []
      )

/** Text whose only native field is this cache marker. */
const marked = (part: Text, cache_control: Json | undefined): Text => ({
  ...part,
  native: cache_control === undefined ? undefined : { protocol, fields: { cache_control } }
})

const toolMessage = (answer: Answer, traits: Traits): Chat.ChatCompletionToolMessageParam => {
  const { cache_control, ...fields } = answer.native?.fields ?? {}
  // A marker counts only on a content part.
  const parts = answer.content.map((part, index, all) =>
    cache_control !== undefined && part.type === "text" && index === all.length - 1 ? marked(part, cache_control) : part
  )
  return merge({ role: "tool", tool_call_id: answer.id, content: textContent(parts, "\n", traits) }, fields)
}

const toolCall = (call: ToolCall, needsSignature: boolean): Chat.ChatCompletionMessageFunctionToolCall => {
  const thought_signature = call.seal?.data ?? (needsSignature ? unsignedCall : undefined)
  const wire = withNative<Chat.ChatCompletionMessageFunctionToolCall>(
    { id: call.id, type: "function", function: { name: call.name, arguments: argumentsOf(call, stringify) } },
    call
  )
  return thought_signature === undefined ? wire : merge(wire, { extra_content: { google: { thought_signature } } })
}

/** A seal that a gateway client brought may hold anything. */
const detailsOf = (seal: string): ReadonlyArray<Json> => {
  try {
    return asArray(JSON.parse(seal))
  } catch {
    return []
  }
}

interface AssistantMessage extends Chat.ChatCompletionAssistantMessageParam {
  reasoning_content?: string
  reasoning_details?: ReadonlyArray<Json>
}

const assistantMessage = (turn: AssistantTurn, traits: Traits): AssistantMessage => {
  const content: Array<Content> = []
  const calls: Array<Chat.ChatCompletionMessageToolCall> = []
  const details: Array<Json> = []
  let reasoning = ""
  for (const part of turn.parts) {
    if (part.type === "tool-call") calls.push(toolCall(part, traits.signed_calls === true && calls.length === 0))
    else if (part.type === "reasoning") {
      reasoning += part.text
      if (part.seal?.data !== undefined) for (const detail of detailsOf(part.seal.data)) details.push(detail)
    } else if (part.type === "opaque") content.push(part)
    // What a reply says of its text, such as annotations, is not accepted back.
    else content.push(part.native === undefined ? part : marked(part, cacheMarkerOf(part)))
  }
  const message: AssistantMessage = {
    role: "assistant",
    content: content.length === 0 ? null : textContent(content, "", traits)
  }
  if (calls.length > 0) message.tool_calls = calls
  if (details.length > 0) message.reasoning_details = details
  // Kimi rejects an empty string, and takes a space.
  if (traits.reasoning_replay === "padded") message.reasoning_content = reasoning || " "
  else if (traits.reasoning_replay === "own" && reasoning !== "") message.reasoning_content = reasoning
  return message
}

const addMessages = (messages: Array<Chat.ChatCompletionMessageParam>, turn: Turn, traits: Traits): void => {
  if (turn.role === "tool") for (const answer of turn.parts) messages.push(toolMessage(answer, traits))
  else if (turn.role === "assistant") messages.push(withNative(assistantMessage(turn, traits), turn))
  else if (turn.role === "system") {
    messages.push(withNative({ role: "system", content: textContent(turn.parts, "\n\n", traits) }, turn))
  } else {
    const content = isPlain(turn.parts, traits) ? textOf(turn.parts, "\n\n") : turn.parts.map(anyPart)
    messages.push(withNative({ role: "user", content }, turn))
  }
}

const functionTool = (tool: Tool): Chat.ChatCompletionTool => {
  const { name, description, parameters, strict } = tool
  return withNative({ type: "function", function: { name, description, parameters, strict } }, tool)
}

const responseFormat = ({ name, schema, strict }: JsonFormat): Chat.ChatCompletionCreateParams["response_format"] =>
  schema === undefined ? { type: "json_object" } : { type: "json_schema", json_schema: { name, schema, strict } }

export const render = (request: Request, target: Target): Rendered => {
  const { traits } = target
  const plan = handOff(request, target, dialectFor(request, traits))
  const { history, settings, toolChoice, tools } = plan

  const messages: Array<Chat.ChatCompletionMessageParam> = []
  if (history.system.parts.length > 0) addMessages(messages, history.system, traits)
  for (const turn of history.turns) addMessages(messages, turn, traits)

  const body: Chat.ChatCompletionCreateParams = {
    model: plan.model,
    messages,
    tools: tools.any
      ? [...tools.functions.map(functionTool), ...tools.native.map(verbatim<Chat.ChatCompletionTool>)]
      : undefined,
    tool_choice: typeof toolChoice === "object" ? { type: "function", function: toolChoice } : toolChoice,
    parallel_tool_calls: plan.parallelToolCalls,
    response_format: plan.format && responseFormat(plan.format),
    temperature: settings.temperature,
    top_p: settings.topP,
    stop: settings.stop,
    ...(plan.stream ? { stream: true, stream_options: { include_usage: true } } : {})
  }
  body[traits.max_tokens_field ?? "max_tokens"] = settings.maxTokens
  return assemble(plan, { address: (base) => endingIn(base, "/chat/completions"), body })
}
