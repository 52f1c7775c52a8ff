import { isObject, type Json, type JsonObject } from "../../core/json.ts"
import type { Usage } from "../../core/reply.ts"
import { asArray, asNumber, asObject, asObjects, asString, isEmpty, omit } from "../json.ts"
import type { ReplySink, StreamReader } from "../protocol.ts"
import { inputOf, withoutCutCall } from "../reading/calls.ts"
import { describeRefusal, finishReasonOf } from "../reading/ending.ts"
import { holdsError, parseEvent, readEvents, rejectWhole } from "../reading/events.ts"
import { unknownFields } from "../reading/unknown.ts"
import { total } from "../reading/usage.ts"
import { redactedPrefix } from "../seals.ts"

const protocol = "anthropic_messages"
const unknownOfReply = unknownFields(protocol, "id type role model content stop_reason error")
const unknownOfCall = unknownFields(protocol, "type id name input")

const usageOf = (usage: JsonObject): Usage => {
  const cacheRead = asNumber(usage.cache_read_input_tokens)
  const cacheWrite = asNumber(usage.cache_creation_input_tokens)
  return {
    input: total(asNumber(usage.input_tokens), cacheRead, cacheWrite),
    output: asNumber(usage.output_tokens),
    cacheRead,
    cacheWrite,
    reasoning: asNumber(asObject(usage.output_tokens_details)?.thinking_tokens),
    cost: asNumber(usage.cost)
  }
}

interface Block {
  readonly fields: Record<string, Json>
  readonly citations: Array<Json>
  json: string
}

/** Reads blocks that start, grow and stop. A whole reply's blocks start and stop at once. */
const makeReader = (reply: ReplySink) => {
  const message: Record<string, Json> = {}
  const usage: Record<string, Json> = {}

  const update = (fields: JsonObject | undefined, counts: Json | undefined) => {
    for (const [name, value] of Object.entries(fields ?? {})) if (value !== null) message[name] = value
    if (!isObject(counts)) return
    for (const [name, value] of Object.entries(counts)) if (value !== null) usage[name] = value
    message.usage = usage
    reply.usage(usageOf(usage))
  }

  const start = (fields: JsonObject): Block => {
    if (fields.type === "text") reply.text(asString(fields.text) ?? "")
    else if (fields.type === "thinking") reply.reasoning(asString(fields.thinking) ?? "")
    else if (fields.type === "tool_use") reply.toolProgress(asString(fields.name) ?? "")
    return { fields: { ...fields }, citations: [...asArray(fields.citations)], json: "" }
  }

  const grow = (block: Block | undefined, delta: JsonObject) => {
    if (delta.type === "text_delta") reply.text(asString(delta.text) ?? "")
    else if (delta.type === "thinking_delta") reply.reasoning(asString(delta.thinking) ?? "")
    else if (block === undefined) throw new Error("A stream event continues a block that never started")
    else if (delta.type === "input_json_delta") {
      block.json += asString(delta.partial_json) ?? ""
      if (block.fields.type === "tool_use") reply.toolProgress(asString(block.fields.name) ?? "")
    } else if (delta.type === "citations_delta") block.citations.push(delta.citation ?? null)
    else {
      // A signature, or more of a block of unknown type.
      for (const [name, value] of Object.entries(omit(delta, "type"))) {
        block.fields[name] = typeof value === "string" ? (asString(block.fields[name]) ?? "") + value : value
      }
    }
  }

  const stop = ({ fields, citations, json }: Block) => {
    switch (fields.type) {
      case "text":
        return reply.endText(undefined, citations.length > 0 ? { protocol, fields: { citations } } : undefined)
      case "thinking":
        return reply.endReasoning(asString(fields.signature) || undefined)
      case "redacted_thinking":
        return reply.endReasoning(redactedPrefix + (asString(fields.data) ?? ""))
      case "tool_use": {
        const given = inputOf(fields.input)
        const input = json !== "" || (isObject(given) && isEmpty(given)) ? json : given
        const direct = asObject(fields.caller)?.type === "direct"
        const native = unknownOfCall(direct ? omit(fields, "caller") : fields)
        return reply.toolCall({ id: asString(fields.id), name: asString(fields.name) ?? "", input, native })
      }
      default:
        return reply.opaque({ protocol, fields: json === "" ? fields : { ...fields, input: parseEvent(json) } })
    }
  }

  const finish = () => {
    const nativeReason = asString(message.stop_reason)
    const reason = finishReasonOf(nativeReason)
    const details = asObject(message.stop_details)
    reply.finish({
      reason,
      nativeReason,
      refusal: describeRefusal(asString(details?.category), asString(details?.explanation)),
      native: unknownOfReply(message)
    })
  }

  return { update, start, grow, stop, finish, hasStopReason: () => message.stop_reason !== undefined }
}

export const readWhole = (body: JsonObject, reply: ReplySink): void => {
  if (holdsError(body) || (!Array.isArray(body.content) && !body.stop_reason))
    return rejectWhole(body, reply, "content")
  const reader = makeReader(reply)
  reader.update(body, body.usage)
  const reason = finishReasonOf(asString(body.stop_reason))
  const blocks = withoutCutCall(asObjects(body.content), reason, (block) => block.type === "tool_use")
  for (const block of blocks) reader.stop(reader.start(block))
  reader.finish()
}

export const readStream = (reply: ReplySink): StreamReader => {
  const reader = makeReader(reply)
  // llama.cpp starts a block before it stops the one before.
  const open = new Map<Json | undefined, Block>()

  const finish = () => {
    for (const block of open.values()) reader.stop(block)
    reader.finish()
  }

  return readEvents(reply, {
    event: (body, name) => {
      switch (body.type ?? name) {
        case "content_block_delta":
          if (isObject(body.delta)) reader.grow(open.get(body.index), body.delta)
          break
        case "content_block_start":
          if (isObject(body.content_block)) open.set(body.index, reader.start(body.content_block))
          break
        case "content_block_stop": {
          const block = open.get(body.index)
          open.delete(body.index)
          if (block !== undefined) reader.stop(block)
          break
        }
        case "message_start":
          reader.update(asObject(body.message), asObject(body.message)?.usage)
          break
        case "message_delta":
          reader.update({ ...omit(body, "delta"), ...asObject(body.delta) }, body.usage)
          break
        case "message_stop":
          finish()
          return true
      }
      return false
    },
    end: () => {
      if (reader.hasStopReason()) finish()
    }
  })
}
