import { isObject, type Json, type JsonObject } from "../../core/json.ts"
import type { Native } from "../../core/request.ts"
import { asArray, asNumber, asObject, asObjects, asString, merge } from "../json.ts"
import type { ReplySink, StreamReader } from "../protocol.ts"
import { addInput, type Call, inputOf } from "../reading/calls.ts"
import { finishReasonOf } from "../reading/ending.ts"
import { holdsError, readEvents, rejectWhole } from "../reading/events.ts"
import { unknownFields } from "../reading/unknown.ts"
import { openAiUsage } from "../reading/usage.ts"

const protocol = "chat_completions"
const unknownOfReply = unknownFields(protocol, "id object created model choices error obfuscation")

/** Joins the pieces of tool calls. Servers differ in which of `index`, `id` and `name` each piece has. */
const makeCalls = (reply: ReplySink) => {
  const all: Array<Call> = []
  const byIndex = new Map<number, Call>()
  const byId = new Map<string, Call>()

  const add = (piece: JsonObject, whole: boolean) => {
    const fn = asObject(piece.function)
    const id = asString(piece.id) || undefined
    const name = asString(fn?.name) || undefined
    const index = asNumber(piece.index)
    let call = index !== undefined ? byIndex.get(index) : ((id === undefined ? undefined : byId.get(id)) ?? all.at(-1))
    const startsAnother =
      name !== undefined && (id === undefined ? index === undefined && call?.name !== "" : id !== (call?.id ?? id))
    if (call === undefined || whole || startsAnother) all.push((call = { id, name: "", input: "" }))
    if (index !== undefined) byIndex.set(index, call)
    if (id !== undefined) byId.set((call.id ??= id), call)
    call.name = name ?? call.name
    call.seal ??= asString(asObject(asObject(piece.extra_content)?.google)?.thought_signature)
    addInput(call, inputOf(fn?.arguments))
    reply.toolProgress(call.name)
  }
  return { all, add }
}

/** Joins OpenRouter's `reasoning_details`, whose text comes in pieces and whose signature comes last. */
const addDetail = (details: Array<Record<string, Json>>, piece: JsonObject): void => {
  const last = details.at(-1)
  const field = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : undefined
  if (
    field === undefined ||
    last?.type !== piece.type ||
    last?.index !== piece.index ||
    last === undefined ||
    last.signature
  ) {
    details.push({ ...piece })
    return
  }
  last[field] = (asString(last[field]) ?? "") + (asString(piece[field]) ?? "")
  if (piece.signature) last.signature = piece.signature
}

const notesOnText = (choice: JsonObject, message: JsonObject): Native | undefined => {
  const { logprobs } = choice
  const { annotations } = message
  const annotated = asArray(annotations).length > 0
  if (!annotated && !isObject(logprobs)) return undefined
  const fields = merge<JsonObject>(
    {},
    { logprobs: asObject(logprobs), annotations: annotated ? annotations : undefined }
  )
  return { protocol, fields }
}

/** A whole reply is read as a stream of one chunk. */
const makeReader = (reply: ReplySink, whole: boolean) => {
  const calls = makeCalls(reply)
  let details: Array<Record<string, Json>> = []
  let stopWord: string | undefined
  let refused = false
  let native: Native | undefined
  const lateAnnotations: Array<Json> = []
  let first = true

  const sealReasoning = () => {
    if (details.length === 0) return
    reply.endReasoning(JSON.stringify(details))
    details = []
  }

  const readText = (text: string, notes?: Native) => {
    sealReasoning()
    reply.text(text, notes)
  }

  /** Mistral sends content as parts, its thinking among them. */
  const readPart = (part: JsonObject) => {
    if (part.type === "text") readText(asString(part.text) ?? "")
    else if (part.type !== "thinking") reply.opaque({ protocol, fields: part })
    else if (typeof part.thinking === "string") reply.reasoning(part.thinking)
    else for (const inner of asObjects(part.thinking)) reply.reasoning(asString(inner.text) ?? "")
  }

  const readMessage = (choice: JsonObject, message: JsonObject) => {
    const reasoning = asString(message.reasoning_content) || asString(message.reasoning)
    if (reasoning) reply.reasoning(reasoning)
    for (const detail of asObjects(message.reasoning_details)) {
      if (!reasoning) reply.reasoning(asString(detail.text ?? detail.summary) ?? "")
      addDetail(details, detail)
    }
    const { content, refusal } = message
    const notes = notesOnText(choice, message)
    if (typeof content === "string" && content !== "") readText(content, notes)
    else {
      asObjects(content).forEach(readPart)
      for (const annotation of asArray(message.annotations)) lateAnnotations.push(annotation)
    }
    if (typeof refusal === "string" && refusal !== "") {
      refused = true
      readText(refusal)
    }
    for (const piece of asObjects(message.tool_calls)) calls.add(piece, whole)
    if (isObject(message.function_call)) calls.add({ index: 0, function: message.function_call }, whole)
  }

  /** Returns true if the chunk ends the reply with an error. */
  const chunk = (body: JsonObject): boolean => {
    // Of several choices, the first is the reply.
    const choice = asObject(asArray(body.choices).find((each) => isObject(each) && (whole || !each.index)))
    if (choice !== undefined && holdsError(choice)) {
      reply.error(JSON.stringify({ error: choice.error }))
      return true
    }
    const message = asObject(whole ? choice?.message : (choice?.delta ?? choice?.message))
    if (choice !== undefined && message !== undefined) readMessage(choice, message)
    stopWord = asString(choice?.finish_reason) || stopWord
    const usage = asObject(body.usage ?? choice?.usage)
    if (usage !== undefined) reply.usage(openAiUsage(usage))
    if (first || choice === undefined || stopWord !== undefined) {
      native = native === undefined ? unknownOfReply(body) : merge(native, unknownOfReply(body))
    }
    first = false
    return false
  }

  const end = (marked: boolean) => {
    if (!marked && stopWord === undefined) return
    const reason = refused ? "content_filter" : finishReasonOf(stopWord)
    if (lateAnnotations.length > 0) reply.endText(undefined, { protocol, fields: { annotations: lateAnnotations } })
    sealReasoning()
    for (const call of calls.all) reply.toolCall(call)
    reply.finish({ reason, nativeReason: stopWord, native })
  }

  return { event: chunk, end }
}

export const readWhole = (body: JsonObject, reply: ReplySink): void => {
  if (holdsError(body) || asObjects(body.choices).length === 0) return rejectWhole(body, reply, "choices")
  const reader = makeReader(reply, true)
  if (!reader.event(body)) reader.end(true)
}

export const readStream = (reply: ReplySink): StreamReader => readEvents(reply, makeReader(reply, false))
