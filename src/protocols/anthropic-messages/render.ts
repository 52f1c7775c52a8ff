import type * as Messages from "@anthropic-ai/sdk/resources/messages"
import type { Media, Reasoning, Request, Text, Tool } from "../../core/request.ts"
import { argumentsObjectOf } from "../../core/tool-arguments.ts"
import { thinkingBudgets } from "../../providers/levels.ts"
import type { Traits } from "../../providers/traits.ts"
import { assemble, endingIn } from "../assemble.ts"
import type { Dialect } from "../hand-off/dialect.ts"
import type { AssistantTurn, SystemTurn, Turn } from "../hand-off/history.ts"
import { handOff, type Plan } from "../hand-off/index.ts"
import { decodeText, isCommonImage, isImage, pdf } from "../hand-off/media.ts"
import { isPlainId } from "../hand-off/names.ts"
import { verbatim, withNative } from "../hand-off/native.ts"
import type { Answer, Content } from "../hand-off/parts.ts"
import { claudeStrictSchema } from "../hand-off/schemas.ts"
import type { Rendered, Target } from "../protocol.ts"
import { redactedDataOf } from "../seals.ts"

const protocol = "anthropic_messages"
const version = "2023-06-01"
const firstVersionWithoutSampling = "2026-10-21"
const effortControls = [
  { field: "thinking", key: "type" },
  { field: "output_config", key: "effort", shared: true }
]

const dialectFor = ({ native }: Request, traits: Traits): Dialect => ({
  protocol,
  acceptsId: isPlainId,
  systemTurns: traits.system_turns ? "after_user" : "nowhere",
  inResults: () => true,
  errorFlag: true,
  takesCacheMarkers: true,
  // Compatible hosts ignore a schema without a word.
  structuredOutput: traits.structured_output ?? "prompt",
  strictSchema: traits.structured_output === "schema" ? claudeStrictSchema : undefined,
  strictFormat: true,
  formatIn: "output_config",
  efforts: thinkingBudgets,
  effortControls,
  claude: {},
  fallbackCap: 8192,
  sampling: (native?.headers?.["anthropic-version"] ?? version) < firstVersionWithoutSampling
})

const mediaBlock = (media: Media): Messages.ImageBlockParam | Messages.DocumentBlockParam => {
  const { data, mediaType, fileName: title } = media
  if (typeof data !== "string") {
    const source = { type: "url", url: data.href } as const
    return isImage(media) ? { type: "image", source } : { type: "document", source, title }
  }
  if (isCommonImage(mediaType)) return { type: "image", source: { type: "base64", media_type: mediaType, data } }
  return mediaType === pdf
    ? { type: "document", source: { type: "base64", media_type: pdf, data }, title }
    : { type: "document", source: { type: "text", media_type: "text/plain", data: decodeText(data) }, title }
}

const textBlock = (part: Text): Messages.TextBlockParam => withNative({ type: "text", text: part.text }, part)

const systemBlock = (part: SystemTurn["parts"][number]): Messages.TextBlockParam =>
  part.type === "text" ? textBlock(part) : verbatim(part)

const contentBlock = (
  part: Content
): Messages.TextBlockParam | Messages.ImageBlockParam | Messages.DocumentBlockParam =>
  part.type === "media" ? withNative(mediaBlock(part), part) : systemBlock(part)

const resultBlock = (answer: Answer): Messages.ToolResultBlockParam =>
  withNative(
    {
      type: "tool_result",
      tool_use_id: answer.id,
      content: answer.content.map(contentBlock),
      is_error: answer.isError || undefined
    },
    answer
  )

const thinkingBlock = ({
  text,
  seal
}: Reasoning): Messages.ThinkingBlockParam | Messages.RedactedThinkingBlockParam => {
  const signature = seal?.data ?? ""
  const data = redactedDataOf(signature)
  return data === undefined ? { type: "thinking", thinking: text, signature } : { type: "redacted_thinking", data }
}

const assistantBlock = (part: AssistantTurn["parts"][number]) => {
  if (part.type === "reasoning") return thinkingBlock(part)
  if (part.type !== "tool-call") return systemBlock(part)
  return withNative<Messages.ToolUseBlockParam>(
    { type: "tool_use", id: part.id, name: part.name, input: argumentsObjectOf(part) },
    part
  )
}

const messagesOf = (turns: ReadonlyArray<Turn>): Array<Messages.MessageParam> => {
  const messages: Array<Messages.MessageParam> = []
  for (const turn of turns) {
    if (turn.role === "assistant")
      messages.push(withNative({ role: "assistant", content: turn.parts.map(assistantBlock) }, turn))
    else if (turn.role === "system")
      messages.push(withNative({ role: "system", content: turn.parts.map(systemBlock) }, turn))
    else {
      const content = turn.role === "tool" ? turn.parts.map(resultBlock) : turn.parts.map(contentBlock)
      const last = messages.at(-1)
      // Results and what follows them are one user message.
      if (last?.role === "user" && Array.isArray(last.content)) for (const block of content) last.content.push(block)
      else messages.push(withNative({ role: "user", content }, turn))
    }
  }
  return messages
}

const functionTool = (tool: Tool): Messages.ToolUnion => {
  const { name, description, parameters, strict } = tool
  return withNative<Messages.Tool>({ name, description, input_schema: { ...parameters, type: "object" }, strict }, tool)
}

const toolChoiceOf = ({ toolChoice = "auto", parallelToolCalls, request }: Plan): Messages.ToolChoice | undefined => {
  if (toolChoice === "none") return { type: "none" }
  const disable_parallel_tool_use = parallelToolCalls === false || undefined
  if (typeof toolChoice === "object") return { type: "tool", name: toolChoice.name, disable_parallel_tool_use }
  if (request.toolChoice === undefined && !disable_parallel_tool_use) return undefined
  return { type: toolChoice === "required" ? "any" : "auto", disable_parallel_tool_use }
}

/** The SDK's types are those of the newer API version, which has no sampling settings. */
type Body = Messages.MessageCreateParams & { temperature?: number | undefined; top_p?: number | undefined }

export const render = (request: Request, target: Target): Rendered => {
  const plan = handOff(request, target, dialectFor(request, target.traits))
  const { history, settings, tools } = plan
  const schema = plan.format?.schema
  const body: Body = {
    model: plan.model,
    max_tokens: settings.maxTokens ?? 0,
    system: history.system.parts.length > 0 ? history.system.parts.map(systemBlock) : undefined,
    messages: messagesOf(history.turns),
    tools: tools.any
      ? [...tools.native.map(verbatim<Messages.ToolUnion>), ...tools.functions.map(functionTool)]
      : undefined,
    tool_choice: tools.any ? toolChoiceOf(plan) : undefined,
    output_config: schema && { format: { type: "json_schema", schema } },
    temperature: settings.temperature,
    top_p: settings.topP,
    stop_sequences: settings.stop,
    stream: plan.stream || undefined
  }
  return assemble(plan, {
    address: (base) => (base.endsWith("/v1") ? `${base}/messages` : endingIn(base, "/v1/messages")),
    headers: { "anthropic-version": version },
    body
  })
}
