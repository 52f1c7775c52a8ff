import { describe } from "vitest"
import { tables } from "./table.ts"

const { rejects, accepts } = tables("chat_completions")

const user = { role: "user", content: "Hi" }
const said = { role: "assistant", content: "Yes" }
const image = [{ type: "image_url", image_url: { url: "https://example.test/a.png" } }]
const call = (id: string, extra?: object) => ({
  id,
  type: "function",
  function: { name: "f", arguments: "{}" },
  ...extra
})
const calling = (...tool_calls: Array<object>) => ({ role: "assistant", tool_calls })
const result = (id: string, content: unknown = "ok") => ({ role: "tool", tool_call_id: id, content })
const history = (...messages: Array<object>) => ({ body: { messages: [user, ...messages] } })
const loop = (id: string, extra?: object) => history(calling(call(id, extra)), result(id))
const tool = (parameters: object, more?: object) => ({
  body: { tools: [{ type: "function", function: { name: "f", parameters, ...more } }] }
})
const { tools } = tool({ type: "object" }).body
const signed = (thought_signature: string) => loop("a", { extra_content: { google: { thought_signature } } })

describe("OpenAI", () => {
  rejects([
    ["no messages", "missing_required_parameter", { body: { messages: [] } }],
    ["a call id over 40 characters", "string_above_max_length", loop("x".repeat(41))],
    [
      "a call left unanswered",
      "must be followed by tool messages",
      history(calling(call("a"), call("b")), result("a"))
    ],
    ["a message between a call and its result", "must be followed", history(calling(call("a")), user, result("a"))],
    ["a result with no call", "must be a response to a preceding message", history(result("a"))],
    ["an empty list of calls", "empty_array", history({ ...said, tool_calls: [] })],
    ["an assistant message with nothing in it", "expected a string", history({ role: "assistant", content: null })],
    ["an image in a result", "Image URLs are only allowed", history(calling(call("a")), result("a", image))],
    ["arguments as an object", "invalid_type", loop("a", { function: { name: "f", arguments: {} } })],
    ["a dotted name in history", "does not match pattern", loop("a", { function: { name: "a.b", arguments: "" } })],
    ["max_tokens on a reasoning model", "max_completion_tokens", { model: "o3", body: { max_tokens: 9 } }],
    ["temperature on a reasoning model", "'temperature'", { model: "gpt-5", body: { temperature: 0.2 } }],
    ["stop on a reasoning model", "'stop'", { model: "gpt-5", body: { stop: ["END"] } }],
    ["top_p on a reasoning model", "'top_p'", { model: "gpt-5", body: { top_p: 0.2 } }],
    ["effort on a model that does not reason", "unsupported_parameter", { body: { reasoning_effort: "low" } }],
    ["a level that the model lacks", "unsupported_value", { model: "gpt-5.1", body: { reasoning_effort: "minimal" } }],
    ["low effort on a pro model", "unsupported_value", { model: "gpt-5.2-pro", body: { reasoning_effort: "low" } }],
    [
      "tools with effort from 5.4",
      "Function tools with",
      { model: "gpt-5.4", body: { tools, reasoning_effort: "low" } }
    ],
    ["tools with the default effort from 5.6", "Function tools with", { model: "gpt-5.6", body: { tools } }],
    ["a schema whose root is no object", "Invalid schema for function", tool({ type: "string" })],
    ["a union at a schema's root", "Invalid schema for function", tool({ type: "object", anyOf: [] })],
    ["an array without items", "missing items", tool({ type: "object", properties: { a: { type: "array" } } })],
    ["an open strict object", "additionalProperties", tool({ type: "object" }, { strict: true })],
    [
      "an optional property in a strict schema",
      "Missing 'a'",
      tool({ type: "object", additionalProperties: false, properties: { a: {} } }, { strict: true })
    ],
    [
      "an open strict response format",
      "invalid_json_schema",
      { body: { response_format: { type: "json_schema", json_schema: { strict: true, schema: { type: "object" } } } } }
    ],
    ["an unknown field", "unknown_parameter", { body: { thinking: {} } }],
    ["stream_options without stream", "'stream_options'", { body: { stream_options: {} } }],
    ["tool_choice without tools", "'tool_choice'", { body: { tool_choice: "auto" } }],
    ["an empty list of tools", "empty_array", { body: { tools: [] } }]
  ])
  accepts([
    ["parallel results in any order", history(calling(call("a"), call("b")), result("b"), result("a"), user)],
    [
      "tools and temperature at effort none",
      { model: "gpt-5.6", body: { tools, reasoning_effort: "none", top_p: 0.2 } }
    ],
    ["any effort for a model it does not know", { model: "qwen3", body: { reasoning_effort: "high", max_tokens: 9 } }]
  ])
})

describe("compatible services", () => {
  const thought = (reasoning_content: string) => history({ ...said, reasoning_content }, user)
  const gemini = { dialect: "gemini", model: "gemini-3-pro" } as const
  rejects([
    ["DeepSeek history without reasoning", "must be passed back", { dialect: "deepseek", ...history(said, user) }],
    ["Kimi history with empty reasoning", "must be passed back", { dialect: "kimi", ...thought("") }],
    [
      "the developer role at DeepSeek",
      "developer",
      { dialect: "deepseek", ...history({ ...user, role: "developer" }) }
    ],
    [
      "a forced tool while DeepSeek thinks",
      "tool_choice",
      { dialect: "deepseek", body: { tools, tool_choice: "required" } }
    ],
    ["store at DeepSeek", "'store'", { dialect: "deepseek", body: { store: false } }],
    [
      "another's id at Mistral, in a flat body",
      '{"object":"error","message":"Tool call id',
      { dialect: "mistral", ...loop("call_1") }
    ],
    [
      "a user straight after a result at Mistral",
      "Unexpected role 'user' after role 'tool'",
      { dialect: "mistral", ...history(calling(call("abcdefghi")), result("abcdefghi"), user) }
    ],
    ["reasoning at Mistral", "extra_forbidden", { dialect: "mistral", status: 422, ...thought(" ") }],
    ["an unknown field at Mistral", "extra_forbidden", { dialect: "mistral", status: 422, body: { seed: 1 } }],
    ["reasoning at Groq", "is unsupported", { dialect: "groq", ...thought(" ") }],
    ["an unsigned call at Gemini, in an array", '[{"error":{"message":"Function call', { ...gemini, ...loop("a") }],
    ["a foreign signature at Gemini", "Corrupted thought signature", { ...gemini, ...signed("other") }],
    [
      "foreign reasoning at OpenRouter",
      "Invalid `signature`",
      { dialect: "openrouter", ...history({ ...said, reasoning_details: [{ signature: "other" }] }, user) }
    ],
    [
      "both effort and a budget at OpenRouter",
      "Only one of",
      { dialect: "openrouter", body: { reasoning: { effort: "low", max_tokens: 9 } } }
    ]
  ])
  accepts([
    ["a space for reasoning at Kimi", { dialect: "kimi", ...thought(" ") }],
    [
      "no reasoning at DeepSeek with thinking off",
      { dialect: "deepseek", body: { messages: [user, said, user], thinking: { type: "disabled" } } }
    ],
    ["nine letters for an id at Mistral", { dialect: "mistral", ...loop("abcDEF123") }],
    ["the documented bypass at Gemini", { ...gemini, ...signed("skip_thought_signature_validator") }]
  ])
})
