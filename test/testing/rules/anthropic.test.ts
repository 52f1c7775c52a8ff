import { describe } from "vitest"
import { png } from "../http.ts"
import { tables } from "./table.ts"

const { rejects, accepts } = tables("anthropic_messages")

const text = (text: string, extra?: object) => ({ type: "text", text, ...extra })
const user = (...content: Array<object>) => ({ role: "user", content })
const assistant = (...content: Array<object>) => ({ role: "assistant", content })
const hi = user(text("Hi"))
const use = (id: string, input: unknown = {}) => ({ type: "tool_use", id, name: "f", input })
const result = (id: string, extra?: object) => ({ type: "tool_result", tool_use_id: id, content: "ok", ...extra })
const history = (...messages: Array<object>) => ({ body: { messages: [hi, ...messages] } })
const loop = (id: string) => history(assistant(use(id)), user(result(id)))
const image = (data: string, media_type = "image/png") => ({
  type: "image",
  source: { type: "base64", media_type, data }
})
const manual = { type: "enabled", budget_tokens: 1024 }
const tool = (input_schema: object, more?: object) => ({ body: { tools: [{ name: "f", input_schema, ...more }] } })
const strict = (property: object) => tool({ type: "object", properties: { a: property } }, { strict: true })
const marked = (ttl?: string) => text("a", { cache_control: { type: "ephemeral", ttl } })
const newer = { headers: { "anthropic-version": "2026-10-21" } }
const system = { role: "system", content: "Be brief" }

describe("history", () => {
  rejects([
    ["no messages", "at least one message", { body: { messages: [] } }],
    ["a blank stop sequence", "non-whitespace", { body: { stop_sequences: ["\n"] } }],
    ["Kimi's id", "String should match pattern", loop("functions.Bash:0")],
    [
      "a repeated id",
      "ids must be unique",
      history(assistant(use("a")), user(result("a")), assistant(use("a")), user(result("a")))
    ],
    ["arguments as text", "valid dictionary", history(assistant(use("a", "{}")), user(result("a")))],
    ["a missing result", "ids were found without", history(assistant(use("a"), use("b")), user(result("a")))],
    ["text ahead of a result", "ids were found without", history(assistant(use("a")), user(text("x"), result("a")))],
    ["a result with no call", "unexpected `tool_use_id`", history(user(result("a")))],
    ["an empty message", "non-empty content", history(assistant(), hi)],
    ["empty text", "must be non-empty", history(user(text("")))],
    ["blank text", "must contain non-whitespace text", history(user(text(" ")))],
    ["unsigned thinking", "Field required", history(assistant({ type: "thinking", thinking: "a" }), hi)],
    [
      "foreign thinking",
      "Invalid `signature`",
      history(assistant({ type: "thinking", thinking: "a", signature: "x" }), hi)
    ],
    [
      "manual thinking in a loop begun without",
      "Expected `thinking`",
      { body: { ...loop("a").body, thinking: manual } }
    ],
    ["prefill from 4.6", "assistant message prefill", history(assistant(text("a")))],
    [
      "prefill while thinking",
      "assistant message prefill",
      { model: "claude-sonnet-4-5", body: { messages: [hi, assistant(text("a"))], thinking: manual } }
    ],
    ["a system message first", "Unexpected role", { model: "claude-opus-4-8", body: { messages: [system, hi] } }],
    ["a system message on an older model", "Unexpected role", history(system)],
    [
      "an image in an error result",
      "`is_error`",
      history(assistant(use("a")), user(result("a", { is_error: true, content: [image(png())] })))
    ],
    ["an image of another format", "media_type", history(user(image(png(), "image/bmp")))],
    ["an image that is not what it says", "does not match", history(user(image(png(), "image/jpeg")))],
    ["an image over 8000 pixels", "8000 pixels", history(user(image(png(8001))))],
    ["an image over 2000 pixels among many", "2000 pixels", history(user(...Array(21).fill(image(png(2001)))))],
    ["an image over 10 MB", "10 MB", history(user(image(png() + "A".repeat(10 * 2 ** 20))))]
  ])
  accepts([
    [
      "results split over neighbouring messages",
      history(assistant(use("a"), use("b")), user(result("a")), user(result("b")), hi)
    ],
    ["adaptive thinking in a loop begun without", { body: { ...loop("a").body, thinking: { type: "adaptive" } } }],
    [
      "manual thinking once the loop is over",
      { body: { ...history(assistant(use("a")), user(result("a")), assistant(text("a")), hi).body, thinking: manual } }
    ],
    ["prefill on an older model", { model: "claude-3-7-sonnet-20250219", ...history(assistant(text("a"))) }],
    ["a system message after a user's", { model: "claude-opus-4-8", ...history(system) }],
    ["an image in a result", history(assistant(use("a")), user(result("a", { content: [image(png())] })))]
  ])
})

describe("settings", () => {
  const forced = { tool_choice: { type: "any" } }
  const binding = { thinking: { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } } }
  rejects([
    ["an unknown version", "not a valid version", { headers: { "anthropic-version": "2020-01-01" } }],
    ["default sampling under the newer version", "temperature", { ...newer, body: { temperature: 1 } }],
    [
      "an assistant's document under the newer version",
      "document",
      { ...newer, ...history(assistant({ type: "document" }), hi) }
    ],
    [
      "a user's citations under the newer version",
      "citations",
      { ...newer, ...history(user(text("a", { citations: [{}] }))) }
    ],
    ["no max_tokens", "max_tokens: Field required", { body: { max_tokens: undefined } }],
    ["max_tokens over the model's cap", "32000", { model: "claude-opus-4-20250514", body: { max_tokens: 32001 } }],
    ["a budget under 1024", "1024", { body: { thinking: { ...manual, budget_tokens: 1023 } } }],
    ["a budget that is all of max_tokens", "must be greater", { body: { thinking: manual, max_tokens: 1024 } }],
    [
      "adaptive thinking up to 4.5",
      "adaptive",
      { model: "claude-haiku-4-5", body: { thinking: { type: "adaptive" } } }
    ],
    ["manual thinking from 4.7", "enabled", { model: "claude-opus-4-7", body: { thinking: manual } }],
    ["disabled thinking on Fable", "disabled", { model: "claude-fable-5", body: { thinking: { type: "disabled" } } }],
    ["xhigh on 4.6", "xhigh", { body: { output_config: { effort: "xhigh" } } }],
    [
      "max with thinking off on Opus 5",
      "'max'",
      { model: "claude-opus-5", body: { thinking: { type: "disabled" }, output_config: { effort: "max" } } }
    ],
    ["temperature from 4.7", "temperature", { model: "claude-opus-4-7", body: { temperature: 0.5 } }],
    ["top_k while thinking", "top_k", { body: { top_k: 5, thinking: manual } }],
    ["temperature over 1", "range", { body: { temperature: 1.5 } }],
    ["a forced tool with manual thinking", "forces tool use", { body: { ...forced, thinking: manual } }],
    ["a forced tool on 5.5", "tool_choice", { model: "claude-sonnet-5-5", body: forced }],
    ["a dotted tool name", "should match pattern", tool({ type: "object" }, { name: "a.b" })],
    ["a union at a schema's root", "top level", tool({ type: "object", oneOf: [] })],
    ["a schema that is no object", "'object'", tool({ type: "string" })],
    ["bounds in a strict schema", "'minimum'", strict({ type: "number", minimum: 1 })],
    ["minItems over 1 in a strict schema", "'minItems'", strict({ type: "array", minItems: 2 })],
    ["an unusual format in a strict schema", "'format'", strict({ type: "string", format: "regex" })],
    ["an unknown field", "Extra inputs are not permitted", { body: { seed: 1 } }],
    ["an unknown field of a block", "Extra inputs", history(user(text("a", { thoughtSignature: "x" })))],
    ["a beta field without its header", "Extra inputs", { body: { context_management: {} } }],
    [
      "block_binding on 4.6",
      "block_binding",
      { headers: { "anthropic-beta": "thinking-binding-controls-2026-08-01" }, body: binding }
    ],
    [
      "a fifth cache marker, counting the top level's",
      "Found 5",
      { body: { cache_control: {}, system: [marked(), marked()], messages: [user(marked(), marked())] } }
    ],
    ["an hour's marker after five minutes'", "must not come after", history(user(marked(), marked("1h")))]
  ])
  accepts([
    ["temperature without thinking before 4.7", { body: { temperature: 0.2 } }],
    ["top_p of 0.95 while thinking", { body: { top_p: 0.95, thinking: manual } }],
    [
      "a beta field with its header",
      { headers: { "anthropic-beta": "context-management-2025-06-27" }, body: { context_management: {} } }
    ],
    ["four markers, the longer first", history(user(marked("1h"), marked(), marked(), marked()))]
  ])
})
