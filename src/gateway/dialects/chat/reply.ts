import type { JsonObject } from "../../../core/json.ts"
import type { Finish, Reply, Usage } from "../../../core/reply.ts"
import type { Native, Opaque, Reasoning, Seal, Text, ToolCall } from "../../../core/request.ts"
import { argumentsOf } from "../../../core/tool-arguments.ts"
import { provenance, type Stamp, type StreamWriter, type Wire } from "../dialect.ts"
import { passthrough } from "../native.ts"
import { openaiError } from "../openai-error.ts"
import { carried, pack } from "../seals.ts"

const { own, usage } = passthrough("chat_completions")

const finishReason = ({ reason }: Finish) => (reason === "other" ? "stop" : reason)

const usageOf = ({ input, output, cacheRead, cacheWrite, reasoning, cost }: Usage): Wire | undefined =>
  input === undefined && output === undefined
    ? undefined
    : {
        prompt_tokens: input ?? 0,
        completion_tokens: output ?? 0,
        total_tokens: (input ?? 0) + (output ?? 0),
        prompt_tokens_details:
          (cacheRead ?? cacheWrite) === undefined
            ? undefined
            : { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
        completion_tokens_details: reasoning === undefined ? undefined : { reasoning_tokens: reasoning },
        cost
      }

const toolCall = (call: ToolCall): Wire => {
  const { id, name, seal, native } = call
  const signature = carried("tool-call", seal)
  return {
    ...own(native),
    id,
    type: "function",
    function: { name, arguments: argumentsOf(call) },
    extra_content: signature && { google: { thought_signature: signature } }
  }
}

/** A reasoning seal takes its text along, as OpenAI's stream helper keeps only the last piece of `reasoning_content`. */
const packed = (block: "text" | "reasoning", text: string, seal: Seal | undefined) =>
  block === "text" ? carried(block, seal) : seal && pack({ on: block, seal, subject: text })

const reasoningDetails = (parcels: ReadonlyArray<string>): ReadonlyArray<Wire> | undefined =>
  parcels.length > 0 ? parcels.map((data, index) => ({ type: "reasoning.encrypted", data, index })) : undefined

const unknownParts = ({ native }: Opaque): Array<Wire> => {
  const part = own(native)
  return part ? [part] : []
}

export const wholeReply = ({ parts, finish }: Reply, stamp: Stamp): Wire => {
  const written: Record<(Text | Reasoning)["type"], string> = { text: "", reasoning: "" }
  const parcels: Array<string> = []
  const calls: Array<Wire> = []
  const unknown: Array<Wire> = []
  let notes: JsonObject | undefined
  for (const part of parts) {
    if (part.type === "tool-call") calls.push(toolCall(part))
    else if (part.type === "opaque") unknown.push(...unknownParts(part))
    else {
      written[part.type] += part.text
      const parcel = packed(part.type, part.text, part.seal)
      if (parcel) parcels.push(parcel)
      if (part.type === "text") notes ??= own(part.native)
    }
  }
  const text = written.text === "" && calls.length > 0 ? null : written.text
  const message = {
    role: "assistant",
    content: unknown.length > 0 ? [{ type: "text", text: written.text }, ...unknown] : text,
    annotations: notes?.annotations,
    refusal: null,
    reasoning_content: written.reasoning || undefined,
    reasoning_details: reasoningDetails(parcels),
    tool_calls: calls.length > 0 ? calls : undefined
  }
  // The provider's unknown fields go last: on Node 20 a literal that starts with a spread is many times slower.
  return {
    id: `chatcmpl-${stamp.id}`,
    object: "chat.completion",
    created: stamp.epochSeconds,
    model: finish.model,
    choices: [{ index: 0, message, logprobs: notes?.logprobs ?? null, finish_reason: finishReason(finish) }],
    ...own(finish.native),
    usage: usage(finish, usageOf(finish.usage)),
    locum: provenance(finish)
  }
}

export const streamWriter = (stamp: Stamp, includeUsage: boolean): StreamWriter => {
  const parcels: Array<string> = []
  let head = ""
  let reasoning = ""
  let calls = 0
  const chunk = (delta: string) => `${head},"choices":[{"index":0,"delta":${delta},"finish_reason":null}]}\n\n`
  const chunkOf = (delta: Wire | undefined) => (delta ? chunk(JSON.stringify(delta)) : "")
  const frame = (fields: Wire) => `${head},${JSON.stringify(fields).slice(1)}\n\n`

  const annotated = (content: string, native: Native) => {
    const { annotations, logprobs } = own(native) ?? {}
    return frame({ choices: [{ index: 0, delta: { content, annotations }, logprobs, finish_reason: null }] })
  }

  const ending = (finish: Finish) => {
    // All in one piece, because the stream helper would keep only the last.
    const details = reasoningDetails(parcels)
    const choices = [{ index: 0, delta: {}, finish_reason: finishReason(finish) }]
    const counts = includeUsage ? usage(finish, usageOf(finish.usage)) : undefined
    return (
      chunkOf(details && { reasoning_details: details }) +
      frame({ choices, ...own(finish.native), usage: undefined, locum: provenance(finish) }) +
      (counts ? frame({ choices: [], usage: counts }) : "") +
      "data: [DONE]\n\n"
    )
  }

  return {
    event: (event) => {
      switch (event.type) {
        case "route": {
          const first = head === ""
          head = `data: {"id":"chatcmpl-${stamp.id}","object":"chat.completion.chunk","created":${stamp.epochSeconds},"model":${JSON.stringify(event.model)}`
          return first ? chunk('{"role":"assistant","content":""}') : ""
        }
        case "open":
          reasoning = ""
          return ""
        case "delta":
          if (event.block === "reasoning") {
            reasoning += event.text
            return chunk(`{"reasoning_content":${JSON.stringify(event.text)}}`)
          }
          return event.native ? annotated(event.text, event.native) : chunk(`{"content":${JSON.stringify(event.text)}}`)
        case "close": {
          const parcel = packed(event.block, reasoning, event.seal)
          if (parcel) parcels.push(parcel)
          return event.native ? annotated("", event.native) : ""
        }
        case "tool-call":
          return chunkOf({ tool_calls: [{ ...toolCall(event), index: calls++ }] })
        case "opaque":
          return own(event.native) ? chunkOf({ content: unknownParts(event) }) : ""
        case "finish":
          return ending(event)
      }
    },
    keepAlive: () => ": keep-alive\n\n",
    failure: (problem) => `data: ${JSON.stringify(openaiError(problem))}\n\n`
  }
}
