import { isObject, type JsonObject } from "../../core/json.ts"
import { asArray, asObject, asObjects, asString, isEmpty, merge } from "../json.ts"
import type { ReplySink, StreamReader } from "../protocol.ts"
import { inputOf, isCutShort } from "../reading/calls.ts"
import { finishReasonOf } from "../reading/ending.ts"
import { holdsError, readEvents, rejectWhole } from "../reading/events.ts"
import { unknownFields } from "../reading/unknown.ts"
import { openAiUsage } from "../reading/usage.ts"
import { calledTool, flatName, isPlainFunction } from "./client-tools.ts"

const protocol = "codex_responses"
const unknownOfReply = unknownFields(
  protocol,
  "id object created_at model output output_text status error incomplete_details"
)
const unknownOfCall = unknownFields(protocol, "type id call_id name arguments status")
/** Its name as a function does not say what it was, so it keeps its type, name and namespace. */
const unknownOfOtherCall = unknownFields(protocol, "id call_id arguments input status")

const isCall = ({ type }: JsonObject): boolean => type === "function_call" || type === "custom_tool_call"

const makeReader = (reply: ReplySink) => {
  // Deltas are matched to their item by order, since some servers send no index and others a new id in every event.
  let textStreamed = false
  let reasoningStreamed = false
  let refused = false
  let itemsRead = 0
  /** The names of calls that have begun and are not yet whole. */
  const unfinished: Array<string> = []

  const text = (delta: string, isRefusal: boolean) => {
    refused ||= isRefusal
    textStreamed ||= delta !== ""
    reply.text(delta)
  }

  const reasoning = (delta: string) => {
    reasoningStreamed ||= delta !== ""
    reply.reasoning(delta)
  }

  const readMessage = (item: JsonObject) => {
    const content = asObjects(item.content)
    refused ||= content.some((part) => part.type === "refusal")
    if (!textStreamed) for (const part of content) reply.text(asString(part.text ?? part.refusal) ?? "")
    textStreamed = false
    const listOf = (name: string) => {
      const all = content.flatMap((part) => asArray(part[name]))
      return all.length > 0 ? all : undefined
    }
    const notes = { phase: asString(item.phase), annotations: listOf("annotations"), logprobs: listOf("logprobs") }
    const fields = merge<JsonObject>({}, notes)
    reply.endText(undefined, isEmpty(fields) ? undefined : { protocol, fields })
  }

  const readReasoning = (item: JsonObject) => {
    const parts = asObjects(asArray(item.summary).length > 0 ? item.summary : item.content)
    if (!reasoningStreamed) reply.reasoning(parts.map((part) => asString(part.text) ?? "").join("\n\n"))
    reasoningStreamed = false
    reply.endReasoning(asString(item.encrypted_content) || undefined)
  }

  const readCall = (item: JsonObject) => {
    const tool = calledTool(item)
    const name = flatName(tool)
    reply.toolProgress(name)
    unfinished.shift()
    if (item.status === "incomplete") return void unfinished.push(name)
    reply.toolCall({
      id: asString(item.call_id),
      name,
      input: tool.custom ? { input: asString(item.input) ?? "" } : inputOf(item.arguments),
      native: isPlainFunction(tool) ? unknownOfCall(item) : unknownOfOtherCall(item)
    })
  }

  const item = (done: JsonObject) => {
    itemsRead++
    if (done.type === "message") readMessage(done)
    else if (done.type === "reasoning") readReasoning(done)
    else if (isCall(done)) readCall(done)
    else reply.opaque({ protocol, fields: done })
  }

  const finish = (response: JsonObject, status: string | undefined) => {
    if (holdsError(response)) return reply.error(JSON.stringify({ error: response.error }))
    // The Codex backend gives its items only as events, and some servers give them only here.
    asObjects(response.output).slice(itemsRead).forEach(item)
    if (isObject(response.usage)) reply.usage(openAiUsage(response.usage))
    const word = asString(asObject(response.incomplete_details)?.reason) ?? asString(response.status) ?? status
    const reason = refused ? "content_filter" : finishReasonOf(word)
    if (unfinished.length > 0 && !isCutShort(reason))
      throw new Error(`The call to ${unfinished[0]} was never completed`)
    reply.finish({ reason, nativeReason: word, native: unknownOfReply(response) })
  }

  return { text, reasoning, item, finish, unfinished }
}

export const readWhole = (body: JsonObject, reply: ReplySink): void => {
  if (!Array.isArray(body.output)) return rejectWhole(body, reply, "output")
  makeReader(reply).finish(body, undefined)
}

export const readStream = (reply: ReplySink): StreamReader => {
  const reader = makeReader(reply)
  return readEvents(reply, {
    event: (body, name) => {
      const type = asString(body.type) ?? name
      switch (type) {
        case "response.output_text.delta":
        case "response.refusal.delta":
          reader.text(asString(body.delta) ?? "", type === "response.refusal.delta")
          break
        case "response.reasoning_summary_text.delta":
        case "response.reasoning_text.delta":
          reader.reasoning(asString(body.delta) ?? "")
          break
        case "response.reasoning_summary_part.added":
          if (body.summary_index) reader.reasoning("\n\n")
          break
        case "response.output_item.added": {
          const item = asObject(body.item)
          if (item === undefined || !isCall(item)) break
          reader.unfinished.push(asString(item.name) ?? "")
          reply.toolProgress(reader.unfinished.at(-1) ?? "")
          break
        }
        case "response.function_call_arguments.delta":
        case "response.custom_tool_call_input.delta":
          reply.toolProgress(reader.unfinished.at(-1) ?? "a tool")
          break
        case "response.output_item.done":
          if (isObject(body.item)) reader.item(body.item)
          break
        case "response.completed":
        case "response.done":
        case "response.incomplete":
        case "response.failed":
          reader.finish(
            asObject(body.response) ?? {},
            type === "response.done" ? undefined : type.slice("response.".length)
          )
          return true
      }
      return false
    },
    end: () => {}
  })
}
