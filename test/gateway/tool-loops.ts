import type Anthropic from "@anthropic-ai/sdk"
import type OpenAI from "openai"

/** A one-pixel PNG. */
export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

const QUESTION = "How warm is it in these cities?"
const schema = { type: "object" as const, properties: { city: { type: "string" } }, required: ["city"] }
const tool = { name: "weather", description: "Gives a city's weather" }

export interface Clients {
  readonly openai: OpenAI
  readonly anthropic: Anthropic
}

/** Runs a conversation to its end as an application would, echoing each reply whole. Gives the final text. */
type Loop = (clients: Clients, stream: boolean, weather: (input: unknown) => string) => Promise<string | null>

const chat: Loop = async ({ openai }, stream, weather) => {
  const image = { type: "image_url" as const, image_url: { url: `data:image/png;base64,${PIXEL}` } }
  const messages: Array<OpenAI.ChatCompletionMessageParam> = [
    { role: "system", content: "Be brief." },
    { role: "user", content: [{ type: "text", text: QUESTION }, image] }
  ]
  const tools = [{ type: "function" as const, function: { ...tool, parameters: schema } }]
  for (;;) {
    const body = { model: "any", messages, tools, reasoning_effort: "low" as const }
    const { choices } = await (stream
      ? openai.chat.completions.stream(body).finalChatCompletion()
      : openai.chat.completions.create(body))
    const [choice] = choices
    if (choice?.finish_reason !== "tool_calls") return choice?.message.content ?? null
    messages.push(choice.message)
    for (const call of choice.message.tool_calls ?? []) {
      if (call.type !== "function") continue
      messages.push({ role: "tool", tool_call_id: call.id, content: weather(JSON.parse(call.function.arguments)) })
    }
  }
}

const responses: Loop = async ({ openai }, stream, weather) => {
  const image = { type: "input_image" as const, image_url: `data:image/png;base64,${PIXEL}`, detail: "auto" as const }
  const input: OpenAI.Responses.ResponseInput = [
    { role: "user", content: [{ type: "input_text", text: QUESTION }, image] }
  ]
  const tools = [{ type: "function" as const, ...tool, parameters: schema, strict: false }]
  for (;;) {
    const body = { model: "any", instructions: "Be brief.", input, tools, reasoning: { effort: "low" as const } }
    const response = await (stream ? openai.responses.stream(body).finalResponse() : openai.responses.create(body))
    const calls = response.output.flatMap((item) => (item.type === "function_call" ? [item] : []))
    if (calls.length === 0) return response.output_text
    input.push(...(response.output as OpenAI.Responses.ResponseInput))
    for (const call of calls) {
      input.push({ type: "function_call_output", call_id: call.call_id, output: weather(JSON.parse(call.arguments)) })
    }
  }
}

const messages: Loop = async ({ anthropic }, stream, weather) => {
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PIXEL } } as const
  const history: Array<Anthropic.MessageParam> = [{ role: "user", content: [{ type: "text", text: QUESTION }, image] }]
  for (;;) {
    const body = {
      model: "any",
      system: "Be brief.",
      max_tokens: 4000,
      messages: history,
      tools: [{ ...tool, input_schema: schema }],
      thinking: { type: "adaptive" as const },
      output_config: { effort: "low" as const }
    }
    const { content, stop_reason } = await (stream
      ? anthropic.messages.stream(body).finalMessage()
      : anthropic.messages.create(body))
    if (stop_reason !== "tool_use") return content.map((block) => (block.type === "text" ? block.text : "")).join("")
    const results = content.flatMap((block) =>
      block.type === "tool_use"
        ? [{ type: "tool_result" as const, tool_use_id: block.id, content: weather(block.input) }]
        : []
    )
    history.push({ role: "assistant", content }, { role: "user", content: results })
  }
}

export const loops = { chat, responses, messages }

export const dialects = ["chat", "responses", "messages"] as const
