import { parseObject } from "../../core/json.ts"
import type { Kind } from "../../core/failure.ts"
import type { Call, Problem } from "../call.ts"
import { type Event, newId, sse, type Turn, type Wire } from "./wire.ts"

/** 301 for `gemini-3.1-pro`. Undefined for other names, which get no model's rules. */
export const geminiVersion = (model: string): number | undefined => {
  const match = /gemini-(\d+)(?:\.(\d+))?/.exec(model)
  return match ? Number(match[1]) * 100 + Number(match[2] ?? 0) : undefined
}

export const isVertex = ({ path }: Call): boolean => path.includes("/publishers/")

// Google words a minute's quota and a day's alike: only the quota's id tells them apart.
const quota = (quotaId: string): Problem => ({
  status: 429,
  type: "RESOURCE_EXHAUSTED",
  message: "You exceeded your current quota, please check your plan and billing details.",
  details: [{ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] }]
})

const faults: Readonly<Record<Kind, Problem>> = {
  capacity: quota("GenerateRequestsPerDayPerProjectPerModel"),
  rate_limit: quota("GenerateRequestsPerMinutePerProjectPerModel"),
  transient: { status: 503, type: "UNAVAILABLE", message: "The model is overloaded. Please try again later." },
  auth: {
    message: "API key not valid. Please pass a valid API key.",
    details: [{ "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason: "API_KEY_INVALID" }]
  },
  not_found: {
    status: 404,
    type: "NOT_FOUND",
    message: "The model is not found for API version v1beta, or is not supported for generateContent."
  },
  context_overflow: {
    message: "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576)."
  },
  content_policy: { message: "The prompt was blocked by safety filters: PROHIBITED_CONTENT" },
  bad_request: { message: "Request contains an invalid argument." }
}

const finishReasons = { stop: "STOP", tool_calls: "STOP", length: "MAX_TOKENS", content_filter: "SAFETY" }

const callParts = (turn: Turn, { model, signer }: Call): ReadonlyArray<object> => {
  const modern = (geminiVersion(model) ?? 0) >= 300
  return turn.toolCalls.map(({ id, name, json }, index) => ({
    functionCall: { id: id ?? (modern ? newId("", 8) : undefined), name, args: parseObject(json) ?? {} },
    thoughtSignature: index === 0 && (modern || turn.reasoning.length > 0) ? signer.sign(name) : undefined
  }))
}

/** With no call to carry it, the signature goes on the last text part, which in a stream is empty. */
const textSignature = (turn: Turn, { signer }: Call): string | undefined =>
  turn.reasoning.length > 0 && turn.toolCalls.length === 0 ? signer.sign("") : undefined

const content = (parts: ReadonlyArray<object>): object => ({
  role: "model",
  parts: parts.length > 0 ? parts : undefined
})

const ending = ({ finish, refusal, usage }: Turn, parts: ReadonlyArray<object>): object => ({
  ...(refusal
    ? { promptFeedback: { blockReason: "PROHIBITED_CONTENT", blockReasonMessage: refusal.explanation } }
    : { candidates: [{ index: 0, content: content(parts), finishReason: finishReasons[finish] }] }),
  usageMetadata: {
    promptTokenCount: usage.input,
    cachedContentTokenCount: usage.cacheRead || undefined,
    candidatesTokenCount: usage.output - usage.reasoning,
    thoughtsTokenCount: usage.reasoning || undefined,
    totalTokenCount: usage.input + usage.output
  }
})

const head = ({ model }: Call): object => ({ modelVersion: model, responseId: newId("") })

const reply = (turn: Turn, call: Call): object => {
  const thoughtSignature = textSignature(turn, call)
  const parts = [
    ...(turn.reasoning.length > 0 ? [{ text: turn.reasoning.join(""), thought: true }] : []),
    ...(turn.text.length > 0 || thoughtSignature ? [{ text: turn.text.join(""), thoughtSignature }] : []),
    ...callParts(turn, call)
  ]
  return { ...ending(turn, parts), ...head(call) }
}

const events = (turn: Turn, call: Call): ReadonlyArray<Event> => {
  const shared = head(call)
  const chunk = (role: Event["role"], part: object): Event => ({
    role,
    data: { candidates: [{ index: 0, content: content([part]) }], ...shared }
  })
  return [
    ...turn.reasoning.map((text) => chunk("output", { text, thought: true })),
    ...turn.text.map((text) => chunk("output", { text })),
    ...callParts(turn, call).map((part) => chunk("whole", part)),
    {
      role: "closing",
      data: { ...ending(turn, [{ text: "", thoughtSignature: textSignature(turn, call) }]), ...shared }
    }
  ]
}

const error = ({ status = 400, type = "INVALID_ARGUMENT", message, details = [], retryAfter }: Problem): object => {
  const retry = { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${retryAfter}s` }
  const all = retryAfter === undefined ? details : [...details, retry]
  return { error: { code: status, message, status: type, details: all.length > 0 ? all : undefined } }
}

export const gemini: Wire = {
  reply,
  events,
  faults: () => faults,
  error: (problem) => ({ body: error(problem) }),
  errorEvent: (problem) => ({ role: "error", data: error(problem) }),
  keepAlive: "",
  framing: () => sse("\r\n")
}
