import type { ContentBlock, PromptCapabilities } from "@agentclientprotocol/sdk"
import * as Result from "effect/Result"
import type { Failure } from "../../core/failure.ts"
import { writeMarked } from "../../core/long-integers.ts"
import type { JsonFormat, Media, Part, Request, Tool } from "../../core/request.ts"
import { argumentsObjectOf } from "../../core/tool-arguments.ts"

type Piece = string | Media

// Coming first, this also keeps a user's leading slash from being taken for one of the agent's commands.
const PREAMBLE =
  "You are the assistant in the conversation below. Write the assistant's next message and nothing else, without " +
  "the <assistant> tags. Do not use your own tools, files or terminal.\n"

const OUR_TAGS = /<(?=\/?(?:system|user|assistant|tools?|tool_call|tool_result)\b)/gi

/** Keeps a message or a tool's output from passing itself off as another turn. */
const quote = (text: string): string => text.replace(OUR_TAGS, "&lt;")
const json = (value: unknown): string => writeMarked(value).replace(OUR_TAGS, "\\u003c")

/** The tools that the agent is told of, and whose calls are read from its text. */
export const offeredTools = (request: Request): ReadonlyArray<Tool> =>
  request.toolChoice === "none" ? [] : (request.tools ?? [])

const describeTools = (request: Request): ReadonlyArray<string> => {
  const tools = offeredTools(request)
  if (tools.length === 0) return []
  const choice = request.toolChoice
  const lines = [
    "<tools>",
    ...tools.map(({ name, description, parameters }) => json({ name, description, parameters })),
    "</tools>",
    'To call one of these tools, write <tool_call>{"name": "...", "arguments": {...}}</tool_call>, with no code ' +
      "fence. End your message after your calls; the results will come in the next turn.",
    choice === "required" && "You must call a tool now.",
    typeof choice === "object" && `You must call ${json(choice.name)} now.`,
    request.parallelToolCalls === false && "Make one call at most."
  ]
  return [`\n${lines.filter((line) => line !== false).join("\n")}\n`]
}

const describeFormat = ({ schema }: JsonFormat): string =>
  `\nAnswer with JSON only, with no code fence and no other text. ${
    schema === undefined ? "It must be one object." : `It must fit this JSON Schema: ${json(schema)}`
  }\n`

const piecesOf = (part: Part): ReadonlyArray<Piece> => {
  switch (part.type) {
    case "text":
      return [quote(part.text), "\n"]
    case "media":
      return [part]
    case "tool-call":
      return [`<tool_call>${json({ id: part.id, name: part.name, arguments: argumentsObjectOf(part) })}</tool_call>\n`]
    case "tool-result":
      return [
        `<tool_result id=${json(part.id)}${part.isError ? ' error="true"' : ""}>\n`,
        ...part.content.flatMap(piecesOf),
        "</tool_result>\n"
      ]
    case "reasoning":
    case "opaque":
      return []
  }
}

const mediaBlock = ({ data, mediaType, fileName }: Media, takes: PromptCapabilities): ContentBlock | undefined => {
  const name = fileName ?? "attachment"
  const isImage = mediaType.startsWith("image/")
  if (isImage && !takes.image) return undefined
  if (typeof data !== "string") return { type: "resource_link", uri: data.href, name, mimeType: mediaType }
  if (isImage) return { type: "image", data, mimeType: mediaType }
  if (takes.audio && mediaType.startsWith("audio/")) return { type: "audio", data, mimeType: mediaType }
  if (!takes.embeddedContext) return undefined
  return {
    type: "resource",
    resource: { uri: `attachment:${encodeURIComponent(name)}`, blob: data, mimeType: mediaType }
  }
}

/** The whole conversation as one prompt. Content that the agent cannot take fails it, and is never left out. */
export const renderPrompt = (
  request: Request,
  takes: PromptCapabilities
): Result.Result<Array<ContentBlock>, Failure> => {
  const pieces: ReadonlyArray<Piece> = [
    PREAMBLE,
    ...describeTools(request),
    ...request.messages.flatMap(({ role, parts }) => [`\n<${role}>\n`, ...parts.flatMap(piecesOf), `</${role}>\n`]),
    ...(request.format === undefined ? [] : [describeFormat(request.format)])
  ]
  const blocks: Array<ContentBlock> = []
  for (const piece of pieces) {
    const last = blocks.at(-1)
    if (typeof piece !== "string") {
      const block = mediaBlock(piece, takes)
      if (block === undefined) {
        return Result.fail({ kind: "bad_request", message: `The agent does not take ${piece.mediaType} content.` })
      }
      blocks.push(block)
    } else if (last?.type === "text") last.text += piece
    else blocks.push({ type: "text", text: piece })
  }
  return Result.succeed(blocks)
}
