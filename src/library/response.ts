import type * as Response from "effect/ai/Response"
import { defined } from "../core/json.ts"
import type { Finish, FinishReason, Reply, ReplyEvent } from "../core/reply.ts"
import type { ToolCall } from "../core/request.ts"
import { argumentsOf } from "../core/tool-arguments.ts"
import { metadataOf } from "./seal.ts"

const reasons: Readonly<Record<FinishReason, Response.FinishReason>> = {
  stop: "stop",
  length: "length",
  tool_calls: "tool-calls",
  content_filter: "content-filter",
  other: "other"
}

export const partsOf = ({ parts, finish }: Reply, wantsJson: boolean): Array<Response.PartEncoded> => {
  const encoded: Array<Response.PartEncoded> = [{ type: "response-metadata", modelId: finish.model }]
  for (const part of parts) {
    if (part.type === "tool-call") encoded.push(toolCallOf(part))
    else if (part.type !== "opaque") {
      const text = wantsJson && part.type === "text" ? jsonIn(part.text) : part.text
      encoded.push({ type: part.type, text, metadata: metadataOf(part.seal) })
    }
  }
  encoded.push(finishOf(finish))
  return encoded
}

/** A model that was asked for JSON only in words may think aloud first, and tends to put it in a code block. */
const jsonIn = (text: string) => {
  const answer = text.replace(/^\s*<think>[^]*?<\/think>/, "")
  const [start, end] = [answer.indexOf("```"), answer.lastIndexOf("```")]
  return start === end || /^\s*[{["]/.test(answer) ? answer : answer.slice(start + 3, end).replace(/^json/i, "")
}

/** Makes the converter for one stream. */
export const streamPartsOf = (): ((events: ReadonlyArray<ReplyEvent>) => Array<Response.StreamPartEncoded>) => {
  let blocks = 0
  let id = ""
  let modelId = ""
  let isIntroduced = false

  return (events) => {
    const parts: Array<Response.StreamPartEncoded> = []
    // Reasoning may come from a route that then fails, so the model is named only once it has begun to answer.
    const introduce = () => {
      if (!isIntroduced) parts.push({ type: "response-metadata", modelId })
      isIntroduced = true
    }
    for (const event of events) {
      switch (event.type) {
        case "delta":
          parts.push({ type: event.block === "text" ? "text-delta" : "reasoning-delta", id, delta: event.text })
          break
        case "route":
          modelId = event.model
          break
        case "open":
          if (event.block === "text") introduce()
          parts.push({ type: `${event.block}-start`, id: (id = String(blocks++)) })
          break
        case "close":
          parts.push({ type: `${event.block}-end`, id, metadata: metadataOf(event.seal) })
          break
        case "tool-call":
          introduce()
          // Half a call is never delivered, so its arguments come in one piece.
          parts.push(
            { type: "tool-params-start", id: event.id, name: event.name },
            { type: "tool-params-delta", id: event.id, delta: argumentsOf(event) },
            { type: "tool-params-end", id: event.id },
            toolCallOf(event)
          )
          break
        case "finish":
          introduce()
          parts.push(finishOf(event))
      }
    }
    return parts
  }
}

const toolCallOf = ({ id, name, input, seal }: ToolCall): Response.ToolCallPartEncoded => ({
  type: "tool-call",
  id,
  name,
  params: input,
  metadata: metadataOf(seal)
})

const finishOf = (finish: Finish): Response.FinishPartEncoded => {
  const { provider, model, attempts, nativeReason, usage } = finish
  const { input, output, cacheRead, cacheWrite, reasoning } = usage
  const rest = (total: number | undefined, part: number) => (total === undefined ? total : Math.max(0, total - part))
  return {
    type: "finish",
    reason: reasons[finish.reason],
    usage: {
      inputTokens: { total: input, uncached: rest(input, (cacheRead ?? 0) + (cacheWrite ?? 0)), cacheRead, cacheWrite },
      outputTokens: { total: output, text: rest(output, reasoning ?? 0), reasoning }
    },
    // Metadata must be strict JSON, which has no `undefined`.
    metadata: {
      locum: defined({ provider, model, nativeReason, usage: defined(usage), attempts: attempts.map(defined) })
    }
  }
}
