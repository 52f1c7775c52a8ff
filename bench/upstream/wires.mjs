// A reply in each protocol: `whole` gives its body, and `stream` its events, one for each piece of text.
import { EventStreamCodec } from "@smithy/eventstream-codec"

const SSE = "text/event-stream"
const model = "bench-model"

export const data = (body) => `data: ${JSON.stringify(body)}\n\n`
const named = (type, body) => `event: ${type}\n${data({ type, ...body })}`

const completion = (object, fields) => ({
  id: "chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT",
  object,
  created: 1_741_569_952,
  model,
  system_fingerprint: "fp_44709d6fcb",
  ...fields
})
const chatUsage = { prompt_tokens: 19, completion_tokens: 24, total_tokens: 43 }
const chatChunk = (fields) => data(completion("chat.completion.chunk", fields))
const chatDelta = (delta, reason = null) =>
  chatChunk({ choices: [{ index: 0, delta, logprobs: null, finish_reason: reason }] })
const chatEnding = (reason) => [chatDelta({}, reason), chatChunk({ choices: [], usage: chatUsage }), "data: [DONE]\n\n"]
const chatMessage = (message, reason) =>
  completion("chat.completion", {
    choices: [{ index: 0, message: { role: "assistant", ...message }, logprobs: null, finish_reason: reason }],
    usage: chatUsage
  })
const toolCall = (name, input) => ({ id: "call_abc123", type: "function", function: { name, arguments: input } })

export const chat = {
  streamType: SSE,
  opening: chatDelta({ role: "assistant", content: "" }),
  text: (content) => chatDelta({ content }),
  empty: completion("chat.completion", { choices: [], usage: chatUsage }),
  whole: (content) => chatMessage({ content }, "stop"),
  stream: (pieces) => [chat.opening, ...pieces.map(chat.text), ...chatEnding("stop")],
  wholeCall: (name, input) => chatMessage({ content: null, tool_calls: [toolCall(name, input)] }, "tool_calls"),
  streamCall: (name, pieces) => [
    chatDelta({ role: "assistant", tool_calls: [{ index: 0, ...toolCall(name, "") }] }),
    ...pieces.map((piece) => chatDelta({ tool_calls: [{ index: 0, function: { arguments: piece } }] })),
    ...chatEnding("tool_calls")
  ]
}

const usage = { input_tokens: 19, output_tokens: 24 }
const message = { id: "msg_01XFDUDYJgAACzvnptvVoYEL", type: "message", role: "assistant", model, usage }

const messages = {
  streamType: SSE,
  whole: (text) => ({ ...message, content: [{ type: "text", text }], stop_reason: "end_turn", stop_sequence: null }),
  stream: (pieces) => [
    named("message_start", { message: { ...message, content: [], stop_reason: null } }),
    named("content_block_start", { index: 0, content_block: { type: "text", text: "" } }),
    ...pieces.map((text) => named("content_block_delta", { index: 0, delta: { type: "text_delta", text } })),
    named("content_block_stop", { index: 0 }),
    named("message_delta", { delta: { stop_reason: "end_turn", stop_sequence: null }, usage }),
    named("message_stop")
  ]
}

const item = { id: "msg_67ccd2bf17f0819081ff3bb2cf6508e6", type: "message", role: "assistant" }
const itemOf = (text) => ({ ...item, status: "completed", content: [{ type: "output_text", text, annotations: [] }] })
const response = { id: "resp_67ccd2bed1ec8190b14f964abc054267", object: "response", created_at: 1_741_476_542, model }

const responses = {
  streamType: SSE,
  whole: (text) => ({ ...response, status: "completed", output: [itemOf(text)], usage }),
  stream: (pieces) => [
    named("response.created", { response: { ...response, status: "in_progress", output: [] } }),
    named("response.output_item.added", { output_index: 0, item: { ...item, status: "in_progress", content: [] } }),
    ...pieces.map((delta) =>
      named("response.output_text.delta", { item_id: item.id, output_index: 0, content_index: 0, delta })
    ),
    named("response.output_item.done", { output_index: 0, item: itemOf(pieces.join("")) }),
    named("response.completed", { response: responses.whole(pieces.join("")) })
  ]
}

const candidate = (text, finishReason) => ({
  candidates: [{ content: { role: "model", parts: [{ text }] }, finishReason, index: 0 }],
  usageMetadata: { promptTokenCount: 19, candidatesTokenCount: 24, totalTokenCount: 43 },
  modelVersion: model
})

const gemini = {
  streamType: SSE,
  whole: (text) => candidate(text, "STOP"),
  stream: (pieces) => [...pieces.map((text) => data(candidate(text))), data(candidate("", "STOP"))]
}

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text)
)
const header = (value) => ({ type: "string", value })
const frame = (type, body) =>
  codec.encode({
    headers: {
      ":event-type": header(type),
      ":content-type": header("application/json"),
      ":message-type": header("event")
    },
    body: Buffer.from(JSON.stringify(body))
  })
const metadata = { usage: { inputTokens: 19, outputTokens: 24, totalTokens: 43 }, metrics: { latencyMs: 1 } }

const converse = {
  streamType: "application/vnd.amazon.eventstream",
  whole: (text) => ({
    output: { message: { role: "assistant", content: [{ text }] } },
    stopReason: "end_turn",
    ...metadata
  }),
  stream: (pieces) => [
    frame("messageStart", { role: "assistant" }),
    ...pieces.map((text) => frame("contentBlockDelta", { contentBlockIndex: 0, delta: { text } })),
    frame("contentBlockStop", { contentBlockIndex: 0 }),
    frame("messageStop", { stopReason: "end_turn" }),
    frame("metadata", metadata)
  ]
}

export const wireOf = (path) => {
  if (path.endsWith("/messages")) return messages
  if (path.endsWith("/responses")) return responses
  if (/generateContent/i.test(path)) return gemini
  return path.includes("/converse") ? converse : chat
}
