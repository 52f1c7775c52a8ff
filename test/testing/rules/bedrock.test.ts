import { describe } from "vitest"
import { png } from "../http.ts"
import { tables } from "./table.ts"

const { rejects, accepts } = tables("bedrock_converse")

const user = (...content: Array<object>) => ({ role: "user", content })
const assistant = (...content: Array<object>) => ({ role: "assistant", content })
const text = { text: "Hi" }
const spec = (fields?: object) => ({
  tools: [{ toolSpec: { name: "f", inputSchema: { json: { type: "object" } }, ...fields } }]
})
const use = (toolUseId: string, name = "f") => ({ toolUse: { toolUseId, name, input: {} } })
const result = (toolUseId: string, fields?: object) => ({ toolResult: { toolUseId, content: [text], ...fields } })
const history = (...messages: Array<object>) => ({ body: { toolConfig: spec(), messages: [user(text), ...messages] } })
const answered = (fields?: object) => history(assistant(use("a")), user(result("a", fields)))
const reasoned = (signature?: string) =>
  history(assistant({ reasoningContent: { reasoningText: { text: "a", signature } } }, text), user(text))
const image = (source: object) => ({ image: { format: "png", source } })
const asking = (...content: Array<object>) => ({ body: { messages: [user(...content)] } })
const cachePoint = { cachePoint: { type: "default" } }
const llama = { model: "meta.llama3-3-70b-instruct-v1:0" }

describe("every model", () => {
  rejects([
    ["an id over 64 characters", "failed to satisfy constraint", history(assistant(use("x".repeat(65))), user(text))],
    ["a dotted name", "failed to satisfy constraint", history(assistant(use("a", "a.b")), user(result("a")))],
    ["tool blocks with no tools", "toolConfig field must be defined", { body: { messages: answered().body.messages } }],
    ["an empty list of tools", "toolConfig.tools", { body: { toolConfig: { tools: [] } } }],
    ["an empty description", "description", { body: { toolConfig: spec({ description: "" }) } }],
    ["blank text", "is blank", asking({ text: " " })],
    ["empty content", "is blank", asking()],
    ["an empty error result", "cannot be empty when status value is error", answered({ status: "error", content: [] })],
    ["a missing result", "Expected toolResult blocks", history(assistant(use("a"), use("b")), user(result("a")))],
    ["the assistant first", "must start with a user message", { body: { messages: [assistant(text)] } }],
    ["two user messages in a row", "must alternate", history(user(text))],
    ["an image by URL", "must be bytes", asking(image({ url: "https://example.test/a.png" }))]
  ])
  accepts([["blank text in a successful result", answered({ content: [{ text: "" }] })]])
})

describe("models other than Claude", () => {
  rejects([
    ["a signature", "doesn't support the reasoningContent", { ...llama, ...reasoned("x") }],
    ["a result's status", "toolResult.status", { ...llama, ...answered({ status: "success" }) }],
    ["an image in a result", "image", { ...llama, ...answered({ content: [image({ bytes: png() })] }) }],
    ["a cache point", "cachePoint", { ...llama, ...asking(text, cachePoint) }]
  ])
  accepts([["unsigned reasoning", { ...llama, ...reasoned() }]])
})

describe("Claude", () => {
  const thinking = { type: "enabled", budget_tokens: 1024 }
  rejects([
    ["unsigned reasoning", "Field required", reasoned()],
    ["foreign reasoning", "Invalid `signature`", reasoned("x")],
    ["prefill", "assistant message prefill", history(assistant(text))],
    [
      "manual thinking in a loop begun without",
      "Expected `thinking`",
      { body: { ...answered().body, additionalModelRequestFields: { thinking } } }
    ],
    [
      "temperature from 4.7",
      "temperature",
      { model: "us.anthropic.claude-opus-4-7", body: { inferenceConfig: { temperature: 0 } } }
    ],
    ["an image over 5 MB", "5 MB", asking(image({ bytes: png() + "A".repeat(5 * 2 ** 20) }))],
    ["a fifth cache point", "Found 5", asking(...Array.from({ length: 5 }, () => [text, cachePoint]).flat())]
  ])
  accepts([["an image and a cache point", asking(text, image({ bytes: png() }), cachePoint)]])
})
