import { describe } from "vitest"
import { tables } from "./table.ts"

const { rejects, accepts } = tables("codex_responses")

const user = { role: "user", content: "Hi" }
const said = { role: "assistant", content: [{ type: "output_text", text: "Yes" }] }
const call = (call_id: string, extra?: object) => ({
  type: "function_call",
  call_id,
  name: "f",
  arguments: "{}",
  ...extra
})
const output = (call_id: string) => ({ type: "function_call_output", call_id, output: "ok" })
const history = (...input: Array<object>) => ({ body: { input: [user, ...input] } })
const reasoning = { type: "reasoning", id: "rs_1", summary: [] }

describe("OpenAI", () => {
  const long = "x".repeat(65)
  rejects([
    ["a call id over 64 characters", "string_above_max_length", history(call(long), output(long))],
    ["an item id over 64 characters", "string_above_max_length", history(call("a", { id: `fc_${long}` }), output("a"))],
    ["an id with the wrong prefix", "begins with 'fc'", history(call("a", { id: "toolu_1" }), output("a"))],
    ["a call with no output", "No tool output found for function call", history(call("a"))],
    ["an output with no call", "No tool call found for function call output", history(output("a"))],
    ["a dotted name in history", "does not match pattern", history(call("a", { name: "a.b" }), output("a"))],
    [
      "reasoning with no successor",
      "without its required following",
      { body: { store: true, input: [user, reasoning] } }
    ],
    ["reasoning with no summary", "summary", history({ type: "reasoning", id: "rs_1" }, said)],
    ["foreign reasoning", "invalid_encrypted_content", history({ ...reasoning, encrypted_content: "other" }, said)],
    ["a reasoning id alone when nothing is stored", "not persisted", { status: 404, ...history(reasoning, said) }],
    ["a foreign previous response", "previous_response_not_found", { body: { previous_response_id: "resp_1" } }],
    ["a limit under 16", "integer_below_min_value", { body: { max_output_tokens: 15 } }],
    [
      "input_text from the assistant",
      "'input_text'",
      history({ ...said, content: [{ type: "input_text", text: "a" }] })
    ],
    ["Chat's nested tools", "tools[0].name", { body: { tools: [{ type: "function", function: { name: "f" } }] } }],
    [
      "a schema that is no object",
      "Invalid schema",
      { body: { tools: [{ type: "function", name: "f", parameters: {} }] } }
    ],
    [
      "an open strict format",
      "invalid_json_schema",
      { body: { text: { format: { strict: true, schema: { type: "object" } } } } }
    ],
    ["temperature while reasoning", "'temperature'", { body: { temperature: 0 } }],
    ["a level that the model lacks", "unsupported_value", { model: "o3", body: { reasoning: { effort: "xhigh" } } }],
    ["an unknown field", "unknown_parameter", { body: { max_tokens: 99 } }]
  ])
  accepts([
    ["calls with no item ids", history(said, call("a"), call("b"), output("a"), output("b"))],
    ["a plain string for input", { body: { input: "Hi" } }]
  ])
})

describe("the Codex backend", () => {
  const codex = { dialect: "codex", stream: true } as const
  const claims = JSON.stringify({ "https://api.openai.com/auth": { chatgpt_account_id: "account" } })
  const authorization = `Bearer a.${Buffer.from(claims).toString("base64url")}.b`
  rejects([
    ["storing", '{"detail":"Store must be set to false"}', { ...codex, body: { store: undefined } }],
    ["a call that does not stream, known by its path", "Stream must be", { path: "/backend-api/codex/responses" }],
    ["a string for input", "Input must be a list", { ...codex, body: { input: "Hi" } }],
    ["the system role", "System messages are not allowed", { ...codex, ...history({ ...user, role: "system" }) }],
    ["an output limit", "Unsupported parameter: max_output_tokens", { ...codex, body: { max_output_tokens: 99 } }],
    ["no token", "Unauthorized", { ...codex, status: 401, headers: { authorization: "" } }],
    ["a login without its account", "chatgpt-account-id", { ...codex, headers: { authorization } }]
  ])
  accepts([
    [
      "a login with its account",
      { ...codex, headers: { authorization, "chatgpt-account-id": "account", originator: "x" } }
    ]
  ])
})
