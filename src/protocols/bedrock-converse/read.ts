import { isObject, type Json, type JsonObject } from "../../core/json.ts"
import type { Usage } from "../../core/reply.ts"
import { asNumber, asObject, asObjects, asString } from "../json.ts"
import type { ReplySink, StreamReader } from "../protocol.ts"
import { addInput, type Call, inputOf, withoutCutCall } from "../reading/calls.ts"
import { finishReasonOf } from "../reading/ending.ts"
import { parseEvent, rejectWhole } from "../reading/events.ts"
import { unknownFields } from "../reading/unknown.ts"
import { total } from "../reading/usage.ts"
import { redactedPrefix } from "../seals.ts"
import { splitFrames } from "./frames.ts"

const protocol = "bedrock_converse"
// `p` is the padding on stream events.
const unknownOfReply = unknownFields(protocol, "output stopReason usage metrics p")

const usageOf = (usage: JsonObject): Usage => {
  const cacheRead = asNumber(usage.cacheReadInputTokens)
  const cacheWrite = asNumber(usage.cacheWriteInputTokens)
  const input = total(asNumber(usage.inputTokens), cacheRead, cacheWrite)
  return { input, output: asNumber(usage.outputTokens), cacheRead, cacheWrite }
}

const callOf = ({ toolUseId, name, input }: JsonObject): Call => ({
  id: asString(toolUseId),
  name: asString(name) ?? "",
  input: inputOf(input)
})

const sealOf = ({ signature, redactedContent }: JsonObject): string | undefined =>
  typeof redactedContent === "string" ? redactedPrefix + redactedContent : asString(signature) || undefined

const finish = (ending: JsonObject, reply: ReplySink): void => {
  const nativeReason = asString(ending.stopReason)
  const reason = finishReasonOf(nativeReason)
  if (isObject(ending.usage)) reply.usage(usageOf(ending.usage))
  reply.finish({ reason, nativeReason, native: unknownOfReply(ending) })
}

export const readWhole = (body: JsonObject, reply: ReplySink): void => {
  if (!isObject(body.output) && !body.stopReason) return rejectWhole(body, reply, "output")
  const content = asObjects(asObject(asObject(body.output)?.message)?.content)
  const reason = finishReasonOf(asString(body.stopReason))
  for (const block of withoutCutCall(content, reason, (each) => "toolUse" in each)) {
    if (block.text !== undefined) {
      reply.text(asString(block.text) ?? "")
      reply.endText()
    } else if (isObject(block.reasoningContent)) {
      const reasoning = asObject(block.reasoningContent.reasoningText) ?? block.reasoningContent
      reply.reasoning(asString(reasoning.text) ?? "")
      reply.endReasoning(sealOf(reasoning))
    } else if (isObject(block.toolUse)) reply.toolCall(callOf(block.toolUse))
    else reply.opaque({ protocol, fields: block })
  }
  finish(body, reply)
}

export interface Frame {
  readonly header: (name: string) => string | undefined
  readonly body: string
}

export const readStream = (reply: ReplySink, decode: (frame: Uint8Array) => Frame): StreamReader => {
  const openCalls = new Map<Json | undefined, Call>()
  let signature = ""
  /** Each piece has base64 padding of its own, so they are joined as bytes. */
  let redacted: Array<Buffer> = []
  let ending: JsonObject = {}
  let ended = false

  const grow = (delta: JsonObject, call: Call | undefined) => {
    if (typeof delta.text === "string") reply.text(delta.text)
    else if (isObject(delta.reasoningContent)) {
      reply.reasoning(asString(delta.reasoningContent.text) ?? "")
      signature += asString(delta.reasoningContent.signature) ?? ""
      const piece = asString(delta.reasoningContent.redactedContent)
      if (piece !== undefined) redacted.push(Buffer.from(piece, "base64"))
    } else if (isObject(delta.toolUse)) {
      if (call === undefined) throw new Error("A stream event continues a tool call that never started")
      addInput(call, inputOf(delta.toolUse.input))
      reply.toolProgress(call.name)
    }
  }

  const stop = (index: Json | undefined) => {
    const call = openCalls.get(index)
    openCalls.delete(index)
    if (call !== undefined) return reply.toolCall(call)
    reply.endText()
    const redactedContent = redacted.length > 0 ? Buffer.concat(redacted).toString("base64") : null
    reply.endReasoning(sealOf({ signature, redactedContent }))
    signature = ""
    redacted = []
  }

  const end = () => {
    if (ended || ending.stopReason === undefined) return
    ended = true
    for (const index of openCalls.keys()) stop(index)
    finish(ending, reply)
  }

  const readEvent = (type: string | undefined, event: JsonObject) => {
    const index = event.contentBlockIndex
    if (type === "contentBlockDelta") grow(asObject(event.delta) ?? {}, openCalls.get(index))
    else if (type === "contentBlockStop") stop(index)
    else if (type === "contentBlockStart") {
      const toolUse = asObject(asObject(event.start)?.toolUse)
      if (toolUse === undefined) return
      const call = callOf(toolUse)
      openCalls.set(index, call)
      reply.toolProgress(call.name)
    } else if (type === "messageStop" || type === "metadata") {
      ending = { ...ending, ...event }
      if (ending.usage !== undefined) end()
    }
  }

  const feed = splitFrames((bytes) => {
    const { header, body } = decode(bytes)
    const problem = header(":exception-type") ?? header(":error-code")
    if (problem === undefined) readEvent(header(":event-type"), asObject(parseEvent(body)) ?? {})
    else {
      ended = true
      reply.error(body || JSON.stringify({ message: header(":error-message") }), { "x-amzn-errortype": problem })
    }
    return ended
  })
  return { feed, end }
}
