import { isObject, type JsonObject } from "../../core/json.ts"
import type { Usage } from "../../core/reply.ts"
import type { Native } from "../../core/request.ts"
import { asNumber, asObject, asObjects, asString, isEmpty, omit } from "../json.ts"
import type { ReplySink, StreamReader } from "../protocol.ts"
import { inputOf } from "../reading/calls.ts"
import { describeRefusal, finishReasonOf } from "../reading/ending.ts"
import { holdsError, readEvents, rejectWhole } from "../reading/events.ts"
import { unknownFields } from "../reading/unknown.ts"
import { total } from "../reading/usage.ts"

const protocol = "gemini_native"
const unknownOfReply = unknownFields(
  protocol,
  "candidates usageMetadata promptFeedback modelVersion responseId createTime"
)

const usageOf = (usage: JsonObject): Usage => ({
  input: total(asNumber(usage.promptTokenCount), asNumber(usage.toolUsePromptTokenCount)),
  output: total(asNumber(usage.candidatesTokenCount), asNumber(usage.thoughtsTokenCount)),
  cacheRead: asNumber(usage.cachedContentTokenCount),
  reasoning: asNumber(usage.thoughtsTokenCount)
})

const readPart = (part: JsonObject, reply: ReplySink): void => {
  const seal = asString(part.thoughtSignature) || undefined
  const call = asObject(part.functionCall)
  if (call !== undefined) {
    return reply.toolCall({ id: asString(call.id), name: asString(call.name) ?? "", input: inputOf(call.args), seal })
  }
  if (part.text === undefined) {
    // An unknown part has no origin, so it must not keep a signature.
    const fields = omit(part, "thoughtSignature", "thought")
    if (!isEmpty(fields)) return reply.opaque({ protocol, fields })
  }
  const text = asString(part.text) ?? ""
  if (part.thought === true) {
    reply.reasoning(text)
    if (seal !== undefined) reply.endReasoning(seal)
  } else {
    reply.text(text)
    if (seal !== undefined) reply.endText(seal)
  }
}

const flaggedCategories = (verdict: JsonObject): string =>
  asObjects(verdict.safetyRatings)
    .flatMap((rating) => (rating.blocked === true ? (asString(rating.category) ?? []) : []))
    .join(", ")

/** Code Assist wraps each reply. */
const unwrap = (body: JsonObject): JsonObject => asObject(body.response) ?? body

const makeReader = (reply: ReplySink) => {
  let ending: { readonly word: string; readonly blocked: boolean; readonly verdict: JsonObject } | undefined
  let native: Native | undefined

  const event = (wrapped: JsonObject): boolean => {
    const body = unwrap(wrapped)
    const [candidate = {}] = asObjects(body.candidates)
    for (const part of asObjects(asObject(candidate.content)?.parts)) readPart(part, reply)
    if (isObject(body.usageMetadata)) reply.usage(usageOf(body.usageMetadata))
    const feedback = asObject(body.promptFeedback)
    const blockReason = asString(feedback?.blockReason)
    const word = blockReason ?? asString(candidate.finishReason)
    if (word && !word.endsWith("_UNSPECIFIED")) {
      ending = { word, blocked: blockReason !== undefined, verdict: blockReason && feedback ? feedback : candidate }
      native = unknownOfReply(body)
    }
    return false
  }

  // Usage may follow the finish reason, so the reply ends when the stream does.
  const end = () => {
    if (ending === undefined) return
    const { word, blocked, verdict } = ending
    const reason = blocked ? "content_filter" : finishReasonOf(word)
    const explanation = asString(verdict.blockReasonMessage ?? verdict.finishMessage)
    const refusal = reason === "content_filter" ? describeRefusal(flaggedCategories(verdict), explanation) : undefined
    reply.finish({ reason, nativeReason: word, refusal, native })
  }

  return { event, end }
}

export const readWhole = (body: JsonObject, reply: ReplySink): void => {
  const { candidates, promptFeedback } = unwrap(body)
  if (holdsError(body) || (!candidates && !promptFeedback)) return rejectWhole(body, reply, "candidates")
  const reader = makeReader(reply)
  reader.event(body)
  reader.end()
}

export const readStream = (reply: ReplySink): StreamReader => readEvents(reply, makeReader(reply))
