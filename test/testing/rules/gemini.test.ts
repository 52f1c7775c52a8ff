import { describe } from "vitest"
import { tables } from "./table.ts"

const { rejects, accepts } = tables("gemini_native")

const user = (...parts: Array<object>) => ({ role: "user", parts })
const model = (...parts: Array<object>) => ({ role: "model", parts })
const text = { text: "Hi" }
const unsigned = { functionCall: { name: "f", args: {} } }
const call = { ...unsigned, thoughtSignature: "skip_thought_signature_validator" }
const response = (fields?: object) => ({ functionResponse: { name: "f", response: { output: "ok" }, ...fields } })
const history = (...contents: Array<object>) => ({ body: { contents: [user(text), ...contents] } })
const answered = (fields: object) => history(model(call), user(response(fields)))
const vertex = (name: string) => ({
  path: `/v1/projects/p/locations/l/publishers/google/models/${name}:generateContent`
})
const declared = (fields: object) => ({ body: { tools: [{ functionDeclarations: [{ name: "f", ...fields }] }] } })
const property = (a: object) => declared({ parameters: { type: "object", properties: { a } } })
const thinking = (name: string, thinkingConfig: object) => ({
  model: name,
  body: { generationConfig: { thinkingConfig } }
})

describe("history", () => {
  rejects([
    ["no contents", "contents is not specified", { body: { contents: [] } }],
    ["an unsigned call in the current turn", "missing a thought_signature", history(model(unsigned), user(response()))],
    [
      "a foreign signature",
      "Corrupted thought signature",
      history(model({ ...text, thoughtSignature: "x" }), user(text))
    ],
    [
      "fewer responses than calls",
      "number of function response parts",
      history(model(call, unsigned), user(response()))
    ],
    [
      "a call after a model turn",
      "call turn comes immediately after",
      history(model(text), model(call), user(response()))
    ],
    ["a response with no call", "response turn comes immediately after", history(user(response()))],
    ["a model turn last", "ending with a model turn", history(model(text))],
    [
      "text among the last responses on Vertex",
      "ending with",
      { ...vertex("gemini-3-pro"), ...history(model(call), user(response(), text)) }
    ],
    ["a response with no name", "Name cannot be empty", answered({ name: undefined })],
    ["a response that is no object", "Struct", answered({ response: "ok" })],
    ["an id on Vertex before 3", "Unknown name", { ...vertex("gemini-2.5-pro"), ...answered({ id: "a" }) }],
    ["an image in a response before 3", "Multimodal", { model: "gemini-2.5-pro", ...answered({ parts: [] }) }],
    ["no parts", "parts must not be empty", history(user())],
    ["empty text", "text parameter", history(user({ text: "" }))],
    ["another protocol's role", "valid role", history({ role: "assistant", parts: [text] }, user(text))]
  ])
  accepts([
    ["a bypass on the first of parallel calls", history(model(call, unsigned), user(response(), response()))],
    ["an unsigned call in an earlier turn", history(model(unsigned), user(response()), model(text), user(text))],
    ["an unsigned call before 3", { model: "gemini-2.5-flash", ...history(model(unsigned), user(response())) }]
  ])
})

describe("settings", () => {
  rejects([
    ["an unknown field", "Cannot find field", { body: { messages: [] } }],
    ["a stream that is not SSE", "alt=sse", { path: "/v1beta/models/m:streamGenerateContent" }],
    ["JSON Schema in parameters", "Cannot find field", property({ const: "a" })],
    ["a list of types", "Cannot find field", property({ type: ["string", "null"] })],
    ["an enum of numbers", "TYPE_STRING", property({ enum: [1] })],
    ["both forms of schema", "must not both", declared({ parameters: {}, parametersJsonSchema: {} })],
    ["a name that starts with a digit", "Invalid function name", declared({ name: "1f" })],
    [
      "JSON Schema in responseSchema",
      "Cannot find field",
      { body: { generationConfig: { responseSchema: { $schema: "" } } } }
    ],
    ["a level with a budget", "only one of", thinking("gemini-3-pro", { thinkingLevel: "low", thinkingBudget: 128 })],
    ["thinking before 2.5", "not supported", thinking("gemini-2.0-flash", { thinkingBudget: 0 })],
    ["no budget for 2.5 Pro", "is invalid", thinking("gemini-2.5-pro", { thinkingBudget: 0 })],
    ["a small budget for Flash-Lite", "is invalid", thinking("gemini-2.5-flash-lite", { thinkingBudget: 128 })],
    ["a level for 2.5", "not supported", thinking("gemini-2.5-flash", { thinkingLevel: "low" })],
    ["medium for 3 Pro", "not supported", thinking("gemini-3-pro-preview", { thinkingLevel: "medium" })],
    ["minimal for 3.7 Flash", "not supported", thinking("gemini-3.7-flash", { thinkingLevel: "minimal" })]
  ])
  accepts([
    ["any schema as parametersJsonSchema", declared({ parametersJsonSchema: { additionalProperties: false } })],
    [
      "a property named like a keyword",
      declared({ parameters: { type: "object", properties: { const: { type: "string" } } } })
    ],
    ["an automatic budget", thinking("gemini-2.5-pro", { thinkingBudget: -1 })],
    ["a level in capitals", thinking("gemini-3-flash-preview", { thinkingLevel: "MINIMAL" })]
  ])
})
