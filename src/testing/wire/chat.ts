import type { Call, Problem } from "../call.ts"
import { object } from "../json.ts"
import { openAiError, openAiFaults } from "./openai-errors.ts"
import { epochSeconds, type Event, inHalves, newId, sse, type Turn, type Wire } from "./wire.ts"

const usage = ({ usage: { input, output, cacheRead, reasoning } }: Turn, { dialect }: Call): object => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
  prompt_tokens_details: { cached_tokens: cacheRead },
  completion_tokens_details: { reasoning_tokens: reasoning },
  prompt_cache_hit_tokens: dialect === "deepseek" ? cacheRead : undefined
})

const reasoningFields = (text: string, { dialect }: Call): object => {
  if (text === "" || dialect === "mistral" || dialect === "gemini") return {}
  if (dialect === "openrouter") {
    return { reasoning: text, reasoning_details: [{ type: "reasoning.text", index: 0, text }] }
  }
  return dialect === "groq" ? { reasoning: text } : { reasoning_content: text }
}

const signedDetails = (text: string, { signer }: Call): object => ({
  reasoning_details: [{ type: "reasoning.text", index: 0, text, signature: signer.sign("") }]
})

const isSigned = (turn: Turn, call: Call): boolean => call.dialect === "openrouter" && turn.reasoning.length > 0

const newCallId = (name: string, { dialect, body }: Call, index: number): string => {
  if (dialect === "kimi") return `functions.${name}:${Object.keys(body.messages ?? []).length * 100 + index}`
  return dialect === "mistral" ? newId("", 9) : newId("call_")
}

const toolCalls = (turn: Turn, call: Call) =>
  turn.toolCalls.map(({ id, name, json }, index) => ({
    id: id ?? newCallId(name, call, index),
    type: "function",
    function: { name, arguments: json },
    extra_content:
      call.dialect === "gemini" && index === 0 ? { google: { thought_signature: call.signer.sign(name) } } : undefined
  }))

const finishReason = ({ finish, refusal }: Turn): string => (refusal ? "stop" : finish)

const reply = (turn: Turn, call: Call): object => {
  const calls = toolCalls(turn, call)
  const message = {
    role: "assistant",
    content: turn.text.length === 0 && (calls.length > 0 || turn.refusal) ? null : turn.text.join(""),
    refusal: turn.refusal?.explanation ?? null,
    ...reasoningFields(turn.reasoning.join(""), call),
    ...(isSigned(turn, call) && signedDetails(turn.reasoning.join(""), call)),
    tool_calls: calls.length > 0 ? calls : undefined
  }
  return {
    id: newId("chatcmpl-"),
    object: "chat.completion",
    created: epochSeconds(),
    model: call.model,
    choices: [{ index: 0, message, logprobs: null, finish_reason: finishReason(turn) }],
    usage: usage(turn, call)
  }
}

const events = (turn: Turn, call: Call): ReadonlyArray<Event> => {
  const head = { id: newId("chatcmpl-"), object: "chat.completion.chunk", created: epochSeconds(), model: call.model }
  const chunk = (role: Event["role"], delta: object, finish: string | null = null, counts?: object): Event => ({
    role,
    data: { ...head, choices: [{ index: 0, delta, finish_reason: finish }], usage: counts }
  })
  const usageWithFinish = call.dialect === "mistral"
  const usageAsked = object(call.body.stream_options).include_usage === true || call.dialect === "openrouter"
  const usageChunk: Event = { role: "closing", data: { ...head, choices: [], usage: usage(turn, call) } }
  return [
    chunk("opening", { role: "assistant", content: "" }),
    ...turn.reasoning.map((text) => chunk("output", reasoningFields(text, call))),
    ...(isSigned(turn, call) ? [chunk("closing", signedDetails("", call))] : []),
    ...turn.text.map((content) => chunk("output", { content })),
    ...(turn.refusal ? [chunk("output", { refusal: turn.refusal.explanation })] : []),
    ...toolCalls(turn, call).flatMap((whole, index) =>
      // Gemini's compatible endpoint sends each call whole, and with no index.
      call.dialect === "gemini"
        ? [chunk("whole", { tool_calls: [whole] })]
        : [
            chunk("output", { tool_calls: [{ ...whole, index, function: { ...whole.function, arguments: "" } }] }),
            ...inHalves(whole.function.arguments, (role, piece) =>
              chunk(role, { tool_calls: [{ index, function: { arguments: piece } }] })
            )
          ]
    ),
    chunk("closing", {}, finishReason(turn), usageWithFinish ? usage(turn, call) : undefined),
    ...(usageAsked && !usageWithFinish ? [usageChunk] : []),
    { role: "closing", data: "[DONE]" }
  ]
}

const errorBody = (problem: Problem, { dialect }: Call): object => {
  const { message, status = 400 } = problem
  if (dialect === "mistral") return { object: "error", ...openAiError(problem) }
  if (dialect === "openrouter") return { error: { code: status, message } }
  return { error: openAiError(problem) }
}

export const chat: Wire = {
  reply,
  events,
  faults: () => openAiFaults,
  error: (problem, call) => {
    const body = errorBody(problem, call)
    return { body: call.dialect === "gemini" ? [body] : body }
  },
  errorEvent: (problem, call) => ({
    role: "error",
    data:
      call.dialect === "openrouter"
        ? { ...errorBody(problem, call), choices: [{ index: 0, delta: { content: "" }, finish_reason: "error" }] }
        : { error: openAiError(problem) }
  }),
  keepAlive: ": keep-alive\n\n",
  framing: () => sse()
}
