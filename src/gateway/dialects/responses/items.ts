import type { Finish, Reply, ReplyPart, Usage } from "../../../core/reply.ts"
import type { Reasoning, Text, ToolCall } from "../../../core/request.ts"
import { calledTool, callItem } from "../../../protocols/codex-responses/client-tools.ts"
import { provenance, type Stamp, type Wire } from "../dialect.ts"
import { passthrough } from "../native.ts"
import { carried, pack } from "../seals.ts"
import type { Toolbox } from "./tools.ts"

const { own, usage } = passthrough("codex_responses")

/** What a reply needs to know of its request. */
export interface Asked {
  readonly toolbox: Toolbox
  /** The settings that a response repeats. */
  readonly echo: Wire
}

export const itemId = (prefix: string, stamp: Stamp, index: number): string => `${prefix}_${stamp.id}_${index}`

export const textPart = (text: string): Wire => ({ type: "output_text", text, annotations: [], logprobs: [] })

export const summaryPart = (text: string): Wire => ({ type: "summary_text", text })

const messageItem = ({ text, native }: Text, id: string): Wire => {
  const { phase, ...notes } = own(native) ?? {}
  return {
    id,
    type: "message",
    role: "assistant",
    status: "completed",
    phase,
    content: [{ ...textPart(text), ...notes }]
  }
}

const reasoningItem = ({ text, seal }: Reasoning, id: string): Wire => ({
  id,
  type: "reasoning",
  summary: text === "" ? [] : [summaryPart(text)],
  encrypted_content: seal && pack({ on: "reasoning", seal })
})

const finishedCall = (call: ToolCall, { originals }: Toolbox, stamp: Stamp, index: number): Wire => {
  const unknown = own(call.native)
  // A provider that has the tool as it came names it so itself.
  const tool = unknown?.name === undefined ? (originals.get(call.name) ?? { name: call.name }) : calledTool(unknown)
  return {
    id: itemId(tool.custom ? "ctc" : "fc", stamp, index),
    status: "completed",
    ...unknown,
    ...callItem(call, tool)
  }
}

/** An item with nothing to show, which holds the seal of the text before it or the call after it. */
const carrierItem = (sealed: string | undefined, stamp: Stamp, index: number): Array<Wire> =>
  sealed === undefined
    ? []
    : [{ id: itemId("rs", stamp, index), type: "reasoning", summary: [], encrypted_content: sealed }]

/** The output items of one part, the first of which will be number `index`. */
export const itemsOf = (part: ReplyPart, toolbox: Toolbox, stamp: Stamp, index: number): ReadonlyArray<Wire> => {
  switch (part.type) {
    case "text": {
      const message = part.text === "" ? [] : [messageItem(part, itemId("msg", stamp, index))]
      return [...message, ...carrierItem(carried("text", part.seal), stamp, index + message.length)]
    }
    case "reasoning":
      return [reasoningItem(part, itemId("rs", stamp, index))]
    case "tool-call": {
      const carrier = carrierItem(carried("tool-call", part.seal, part.id), stamp, index)
      return [...carrier, finishedCall(part, toolbox, stamp, index + carrier.length)]
    }
    case "opaque": {
      const item = own(part.native)
      return item ? [item] : []
    }
  }
}

const usageOf = ({ input, output, cacheRead = 0, cacheWrite = 0, reasoning = 0 }: Usage): Wire | null =>
  input === undefined && output === undefined
    ? null
    : {
        input_tokens: input ?? 0,
        input_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
        output_tokens: output ?? 0,
        output_tokens_details: { reasoning_tokens: reasoning },
        total_tokens: (input ?? 0) + (output ?? 0)
      }

const incompleteReason = ({ reason, nativeReason }: Finish): string | undefined => {
  if (reason === "length") return "max_output_tokens"
  if (reason === "content_filter") return reason
  return reason === "other" ? nativeReason : undefined
}

export const responseInProgress = ({ echo }: Asked, stamp: Stamp, model: string): Wire => ({
  id: `resp_${stamp.id}`,
  object: "response",
  created_at: stamp.epochSeconds,
  model,
  status: "in_progress",
  error: null,
  incomplete_details: null,
  output: [],
  usage: null,
  ...echo
})

export const finishedResponse = (asked: Asked, stamp: Stamp, output: ReadonlyArray<Wire>, finish: Finish): Wire => {
  const reason = incompleteReason(finish)
  return Object.assign({}, own(finish.native), responseInProgress(asked, stamp, finish.model), {
    status: reason ? "incomplete" : "completed",
    incomplete_details: reason ? { reason } : null,
    output,
    usage: usage(finish, usageOf(finish.usage)),
    locum: provenance(finish)
  })
}

export const wholeReply = (asked: Asked, { parts, finish }: Reply, stamp: Stamp): Wire => {
  const output: Array<Wire> = []
  for (const part of parts) output.push(...itemsOf(part, asked.toolbox, stamp, output.length))
  return finishedResponse(asked, stamp, output, finish)
}
