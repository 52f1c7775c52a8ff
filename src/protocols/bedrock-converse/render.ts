import type { Reasoning, Request, Tool } from "../../core/request.ts"
import { argumentsObjectOf } from "../../core/tool-arguments.ts"
import type { Traits } from "../../providers/traits.ts"
import { assemble } from "../assemble.ts"
import { cacheMarkerOf } from "../hand-off/cache.ts"
import type { Dialect } from "../hand-off/dialect.ts"
import type { Turn } from "../hand-off/history.ts"
import { handOff, type Plan } from "../hand-off/index.ts"
import { bedrockDocumentFormats, isImage } from "../hand-off/media.ts"
import { isPlainId } from "../hand-off/names.ts"
import { claudeStrictSchema } from "../hand-off/schemas.ts"
import { asObject } from "../json.ts"
import type { Rendered, Target } from "../protocol.ts"
import { redactedDataOf } from "../seals.ts"

const dialectFor = (traits: Traits): Dialect => ({
  protocol: "bedrock_converse",
  acceptsId: isPlainId,
  systemTurns: "nowhere",
  inResults: (media) => traits.rich_tool_results === true && isImage(media),
  errorFlag: traits.rich_tool_results,
  callsNeedTools: true,
  structuredOutput: traits.structured_output ?? "prompt",
  strictSchema: traits.structured_output === "schema" ? claudeStrictSchema : undefined,
  strictFormat: true,
  claude: { within: "additionalModelRequestFields" },
  // Where the ceiling is unknown, the service's own default is safer than a guess.
  fallbackCap: traits.max_output_tokens
})

type Part = Turn["parts"][number]

const reasoningBlock = ({ text, seal }: Reasoning): object => {
  const signature = seal?.data ?? ""
  const redactedContent = redactedDataOf(signature)
  return {
    reasoningContent: redactedContent === undefined ? { reasoningText: { text, signature } } : { redactedContent }
  }
}

/** Renders the parts of one request. Documents need names that differ, from a narrow alphabet, so they are numbered. */
const makeBlockOf = (traits: Traits): ((part: Part) => object) => {
  let documents = 0
  const blockOf = (part: Part): object => {
    switch (part.type) {
      case "text":
        return { text: part.text }
      case "reasoning":
        return reasoningBlock(part)
      case "opaque":
        return part.native.fields
      case "tool-call":
        return { toolUse: { toolUseId: part.id, name: part.name, input: argumentsObjectOf(part) } }
      case "tool-result": {
        const status = part.isError && traits.rich_tool_results ? "error" : undefined
        return { toolResult: { toolUseId: part.id, content: part.content.map(blockOf), status } }
      }
      case "media": {
        const source = { bytes: part.data }
        if (isImage(part)) return { image: { format: part.mediaType.slice("image/".length), source } }
        return {
          document: { format: bedrockDocumentFormats.get(part.mediaType), name: `Document ${++documents}`, source }
        }
      }
    }
  }
  return blockOf
}

/** A cache marker is a block of its own, after what it covers. */
const withCachePoints = <A extends Part | Tool>(
  items: ReadonlyArray<A>,
  blockOf: (item: A) => object
): Array<object> => {
  const blocks: Array<object> = []
  for (const item of items) {
    blocks.push(blockOf(item))
    const marker = asObject(cacheMarkerOf(item))
    if (marker !== undefined) blocks.push({ cachePoint: { type: "default", ttl: marker.ttl } })
  }
  return blocks
}

const messagesOf = (turns: ReadonlyArray<Turn>, blockOf: (part: Part) => object): Array<object> => {
  const messages: Array<{ readonly role: string; readonly content: Array<object> }> = []
  for (const turn of turns) {
    const role = turn.role === "assistant" ? "assistant" : "user"
    const content = withCachePoints<Part>(turn.parts, blockOf)
    if (content.some((block) => "document" in block) && !content.some((block) => "text" in block)) {
      content.unshift({ text: "See the attached document." })
    }
    const last = messages.at(-1)
    if (last?.role === role) for (const block of content) last.content.push(block)
    else messages.push({ role, content })
  }
  return messages
}

const toolSpec = ({ name, description, parameters, strict }: Tool): object => ({
  toolSpec: { name, description, inputSchema: { json: parameters }, strict }
})

const toolConfigOf = ({ tools, toolChoice }: Plan): object => ({
  tools: withCachePoints(tools.functions, toolSpec),
  toolChoice:
    typeof toolChoice === "object" ? { tool: toolChoice } : toolChoice === "required" ? { any: {} } : undefined
})

export const render = (request: Request, target: Target): Rendered => {
  const plan = handOff(request, target, dialectFor(target.traits))
  if (plan.parallelToolCalls === false) plan.fitting.note("parallel_tool_calls left out")
  const { format, history, settings } = plan
  const blockOf = makeBlockOf(target.traits)
  const jsonSchema = format && { name: format.name, schema: JSON.stringify(format.schema) }
  return assemble(plan, {
    address: (base) =>
      `${base}/model/${encodeURIComponent(plan.model)}/${plan.stream ? "converse-stream" : "converse"}`,
    body: {
      system: history.system.parts.length > 0 ? withCachePoints(history.system.parts, blockOf) : undefined,
      messages: messagesOf(history.turns, blockOf),
      toolConfig: plan.tools.any ? toolConfigOf(plan) : undefined,
      inferenceConfig: {
        maxTokens: settings.maxTokens,
        temperature: settings.temperature,
        topP: settings.topP,
        stopSequences: settings.stop
      },
      outputConfig: jsonSchema && { textFormat: { type: "json_schema", structure: { jsonSchema } } }
    }
  })
}
