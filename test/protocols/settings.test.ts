import { describe, expect, it } from "@effect/vitest"
import type { Effort } from "../../src/core/effort.ts"
import type { JsonObject } from "../../src/core/json.ts"
import type { NativeRequest, Request } from "../../src/core/request.ts"
import { makeRegistry } from "../../src/providers/registry.ts"
import { traitsOf } from "../../src/providers/rules.ts"
import { assistant, call, hello, image, origin, render, result, system, text, thought, user, weather } from "./wire.ts"

const claude = (model: string, request: Partial<Request> = {}) =>
  render("anthropic_messages", { ...hello, ...request }, { model })

describe("effort", () => {
  const levels: ReadonlyArray<Effort> = ["none", "minimal", "medium", "xhigh", "ultra"]

  it.each([
    ["gpt-4.1", "- - - - -"],
    ["o3-mini", "low low medium high high"],
    ["gpt-5-2025-08-07", "minimal minimal medium high high"],
    ["gpt-5.1", "none low medium high high"],
    ["openai/gpt-5.4", "none low medium xhigh xhigh"],
    ["gpt-5.2-pro", "medium medium medium xhigh xhigh"],
    ["gpt-6.2-astra", "low low medium xhigh xhigh"],
    ["grok-4", "- - - - -"]
  ])("of %s is %s", (model, expected) => {
    const sent = levels.map(
      (effort) => render("codex_responses", { ...hello, effort }, { model }).body.reasoning?.effort ?? "-"
    )
    expect(sent.join(" ")).toBe(expected)
  })

  it.each([
    ["claude-3-5-haiku-20241022", "- - - - -"],
    ["claude-sonnet-4-20250514", "- 1024 8192 16384 16384"],
    ["us.anthropic.claude-haiku-4-5-20251001-v1:0", "- 1024 8192 16384 16384"],
    ["anthropic/claude-sonnet-4.6", "disabled low medium high max"],
    ["claude-opus-4-7", "disabled low medium xhigh max"],
    ["global.anthropic.claude-opus-5-5", "low low medium xhigh max"],
    ["claude-fable-5", "low low medium xhigh max"]
  ])("of %s is %s, on Messages and on Converse", (model, expected) => {
    const sent = (fieldsAt: (effort: Effort) => ReturnType<typeof render>["body"]) =>
      levels
        .map((effort) => fieldsAt(effort) ?? {})
        .map(({ thinking, output_config }) => output_config?.effort ?? thinking?.budget_tokens ?? thinking?.type ?? "-")
        .join(" ")
    expect(sent((effort) => claude(model, { effort }).body)).toBe(expected)
    expect(
      sent((effort) => render("bedrock_converse", hello, { model, effort }).body.additionalModelRequestFields)
    ).toBe(expected)
  })

  it.each([
    ["gemma-3-27b-it", "- - - - -"],
    ["gemini-2.0-flash", "- - - - -"],
    ["gemini-2.5-pro", "128 128 8192 32768 32768"],
    ["models/gemini-2.5-flash-lite", "0 512 8192 24576 24576"],
    ["gemini-3-pro-preview", "low low high high high"],
    ["gemini-3.6-flash", "minimal minimal medium high high"],
    ["gemini-3.7-flash", "low low medium high high"]
  ])("of %s is %s", (model, expected) => {
    const sent = levels
      .map((effort) => render("gemini_native", hello, { model, effort }).body.generationConfig.thinkingConfig)
      .map((config) => config?.thinkingLevel ?? config?.thinkingBudget ?? "-")
    expect(sent.join(" ")).toBe(expected)
  })

  it("is the caller's, else the route's, else the default", () => {
    const traits = { default_effort: "low" } as const
    const sent = (request: Request, effort?: Effort) =>
      render("chat_completions", request, { model: "o3", traits, effort }).body.reasoning_effort
    expect([sent({ ...hello, effort: "high" }, "medium"), sent(hello, "medium"), sent(hello)]).toEqual([
      "high",
      "medium",
      "low"
    ])
  })

  it("turns budgeted thinking off while a tool loop that began without it lasts", () => {
    const thinks = (...messages: Request["messages"]) =>
      "thinking" in claude("claude-haiku-4-5", { messages, effort: "low" }).body
    const loop = (from: string) => [
      user("Hi"),
      assistant(thought("Hm", { origin: from, data: "s" }), call("a")),
      result("a")
    ]
    expect(thinks(...loop("elsewhere"))).toBe(false)
    expect(thinks(...loop(origin), assistant(call("b")), result("b"))).toBe(true)
    expect(thinks(...loop("elsewhere"), assistant("Done"), user("Next"))).toBe(true)
  })
})

describe("the route's own limits", () => {
  it("decide what is sent, and every change is listed", () => {
    const request: Request = {
      ...hello,
      tools: [weather],
      effort: "high",
      maxTokens: 500_000,
      temperature: 0.2,
      topP: 0.9
    }
    const { body, adjustments } = render("chat_completions", request, { model: "gpt-5.4" })
    expect(body).toEqual({
      model: "gpt-5.4",
      messages: [{ role: "user", content: "Hi" }],
      tools: [{ type: "function", function: weather }],
      reasoning_effort: "none",
      max_completion_tokens: 128_000
    })
    expect(adjustments).toEqual([
      "effort high sent as none",
      "output cap 500000 sent as 128000",
      "temperature 0.2 left out",
      "top_p left out"
    ])
  })

  it("leave out the stop sequences that a model rejects", () => {
    const request = { ...hello, stop: ["\n", "END"] }
    const sent = (model: string) => render("chat_completions", request, { model })
    expect(claude("claude-sonnet-5", request).body.stop_sequences).toEqual(["END"])
    expect(sent("gpt-4.1").body.stop).toEqual(["\n", "END"])
    expect(sent("gpt-5.4").body).not.toHaveProperty("stop")
    expect(sent("o3").adjustments).toEqual(["stop left out"])
  })

  it.each([
    ["deepseek", "deepseek-v4-pro", { thinking: { type: "disabled" } }, { thinking: { type: "enabled" } }],
    ["alibaba", "qwen3.7-plus", { enable_thinking: false }, { enable_thinking: true }]
  ])("turn thinking off at %s to force a tool", (provider, model, off, on) => {
    const traits = traitsOf(makeRegistry([]).find(provider), model, "chat_completions")
    const sent = (toolChoice: Request["toolChoice"]) =>
      render("chat_completions", { ...hello, tools: [weather], toolChoice, effort: "high" }, { model, traits }).body
    expect(sent("required")).toMatchObject({ ...off, tool_choice: "required" })
    expect(sent({ name: "weather" })).toMatchObject(off)
    expect(sent("auto")).toMatchObject(on)
  })

  it.each([
    ["https://host.test", "https://host.test/v1/responses"],
    ["https://host.test/api", "https://host.test/api/responses"]
  ])("give a default path to a bare host alone: %s", (baseUrl, url) => {
    const traits = traitsOf(makeRegistry([]).find("actual"), "m", "codex_responses")
    expect(render("codex_responses", hello, { baseUrl, traits }).url).toBe(url)
  })

  it("tell Copilot whether the user or a tool loop asks", () => {
    const traits = traitsOf(makeRegistry([]).find("copilot"), "m", "chat_completions")
    const initiator = (...messages: Request["messages"]) =>
      render("chat_completions", { messages }, { traits }).headers["x-initiator"]
    const loop = [user("Hi"), assistant(call("a")), result("a")]
    expect([initiator(user("Hi")), initiator(...loop), initiator(...loop, user("So?"))]).toEqual([
      "user",
      "agent",
      "user"
    ])
  })

  it("give MiniMax and Qwen their own caps on Anthropic's protocol, whoever serves them", () => {
    const caps = ["MiniMax-M2.7", "qwen3.7-plus", "qwen3-8b"].map((model) => claude(model).body.max_tokens)
    expect(caps).toEqual([131_072, 65_536, 8192])
  })

  it("ask for no summary of reasoning once reasoning was rejected", () => {
    const sent = (withoutReasoning: boolean) =>
      render("codex_responses", hello, { model: "gpt-5.2", effort: "low", withoutReasoning }).body.reasoning
    expect([sent(false), sent(true)]).toEqual([{ effort: "low", summary: "auto" }, { effort: "low" }])
  })

  it("keep a thinking budget under the cap", () => {
    const thinking = (maxTokens: number) =>
      claude("claude-haiku-4-5", { effort: "high", maxTokens }).body.thinking?.budget_tokens
    expect([thinking(20_000), thinking(4000), thinking(1025), thinking(1024)]).toEqual([16_384, 2000, 1024, undefined])
  })

  it("keep the cap within a small window", () => {
    const { body } = render(
      "chat_completions",
      { ...hello, maxTokens: 128_000 },
      { traits: { context_length: 32_768 } }
    )
    expect(body.max_tokens).toSatisfy((cap: number) => cap > 32_000 && cap < 32_768)
  })

  it("include every quirk of address, header and body", () => {
    const { url, headers, body } = render(
      "chat_completions",
      { messages: [system("Be brief."), user(image)], temperature: 1 },
      {
        model: "vendor/m-1.5",
        traits: {
          strip_model_prefix: "vendor/",
          hyphenate_model: true,
          query: { "api-version": "2" },
          vision_headers: { "X-Vision": "true" },
          session_header: "x-session",
          session_field: "session_id",
          extra_body: { provider: { sort: "price" } },
          omit_fields: ["stream_options"],
          stream_only: true,
          temperature: 0.5,
          default_max_tokens: 99,
          array_content: true
        }
      }
    )
    expect(url).toBe("https://host.test/chat/completions?api-version=2")
    expect(headers).toEqual({ "x-vision": "true", "x-session": "session-1" })
    expect(body).toEqual({
      model: "m-1-5",
      messages: [{ role: "system", content: [{ type: "text", text: "Be brief." }] }, expect.anything()],
      session_id: "session-1",
      provider: { sort: "price" },
      stream: true,
      temperature: 0.5,
      max_tokens: 99
    })
  })
})

describe("the URL", () => {
  it.each(["", "/", "/v1", "/v1/", "/v1/messages"])("has one /v1/messages after a base ending in %j", (end) => {
    expect(render("anthropic_messages", hello, { baseUrl: `https://h.test/x${end}` }).url).toBe(
      "https://h.test/x/v1/messages"
    )
  })

  it("keeps the user's query", () => {
    const target = { baseUrl: "https://h.test/openai/?api-version=1", traits: { query: { "api-version": "2" } } }
    expect(render("codex_responses", hello, target).url).toBe("https://h.test/openai/responses?api-version=1")
  })

  it("holds a model id as text", () => {
    expect(render("gemini_native", hello, { model: "models/a?b#c", stream: true }).url).toBe(
      "https://host.test/v1beta/models/a%3Fb%23c:streamGenerateContent?alt=sse"
    )
    expect(render("bedrock_converse", hello, { model: "arn:x/y:0" }).url).toBe(
      "https://host.test/model/arn%3Ax%2Fy%3A0/converse"
    )
  })

  it("is Code Assist's own for a wrapped request", () => {
    const { url, body } = render("gemini_native", hello, {
      traits: { envelope: "code_assist", extra_body: { project: "p" } }
    })
    expect(url).toBe("https://host.test/v1internal:generateContent")
    expect(body).toMatchObject({ project: "p", model: "m", request: { contents: [{ parts: [{ text: "Hi" }] }] } })
  })
})

describe("cache markers", () => {
  const request: Request = {
    messages: [system("Be brief."), user("Hi"), assistant(call("a")), result("a")],
    tools: [weather]
  }
  const marker = { type: "ephemeral", ttl: "1h" }
  const target = { traits: { cache_markers: true }, cacheTtl: "1h" } as const

  it("go on the last tool, the system prompt and the last message", () => {
    const messages = render("anthropic_messages", request, target).body
    const chat = render("chat_completions", request, target).body
    const marked = [
      messages.tools,
      messages.system,
      messages.messages[2].content,
      chat.tools,
      chat.messages[0].content,
      chat.messages[3].content
    ]
    expect(marked.map(([item]) => item.cache_control)).toEqual(Array(6).fill(marker))
    expect(
      render("bedrock_converse", request, target).text.split('{"cachePoint":{"type":"default","ttl":"1h"}}')
    ).toHaveLength(4)
    expect(render("chat_completions", request).text).not.toContain("cache_control")
  })

  it("give way to the client's own, which reach only a route that takes them", () => {
    const own = (protocol: NativeRequest["protocol"]): Request => ({
      ...request,
      messages: [user({ ...text("Hi"), native: { protocol, fields: { cache_control: marker } } })]
    })
    expect(render("anthropic_messages", own("anthropic_messages"), target).text.split("cache_control")).toHaveLength(2)
    expect(render("chat_completions", own("chat_completions")).body.messages).toEqual([{ role: "user", content: "Hi" }])
  })
})

describe("a client's own fields", () => {
  const protocol = "anthropic_messages"
  const block = { type: "container_upload", file_id: "f" }
  const request = (fields: JsonObject, more: Partial<Request> = {}): Request => ({
    messages: [user("Hi", { type: "opaque", native: { protocol, fields: block } })],
    native: { protocol, fields, headers: { "anthropic-beta": "b" }, tools: [{ type: "web_search_1", name: "search" }] },
    ...more
  })

  it("reach a route of the same protocol", () => {
    const { body, headers, adjustments } = render(protocol, request({ novel: 1 }))
    expect(body).toMatchObject({
      novel: 1,
      tools: [{ name: "search" }],
      messages: [{ content: [{ text: "Hi" }, block] }]
    })
    expect([headers["anthropic-beta"], adjustments]).toEqual(["b", []])
  })

  it("are left out for any other, and listed", () => {
    const { body, headers, adjustments } = render("chat_completions", request({ novel: 1 }))
    expect([body, headers]).toEqual([{ model: "m", messages: [{ role: "user", content: "Hi" }] }, {}])
    expect(adjustments).toHaveLength(3)
  })

  it("set thinking only in a form that the model takes", () => {
    const fields = { thinking: { type: "adaptive" }, output_config: { effort: "high", task_budget: 5 } }
    const sent = (model: string) => claude(model, request(fields, { effort: "high" })).body
    expect([sent("claude-opus-4-7").thinking, sent("claude-opus-4-7").output_config]).toEqual(Object.values(fields))
    expect(sent("claude-haiku-4-5").thinking).toEqual({ type: "enabled", budget_tokens: 16_384 })
    expect(sent("claude-haiku-4-5").output_config).toEqual({ task_budget: 5 })
  })

  it("keep the client's API version, which may forbid sampling", () => {
    const native: NativeRequest = { protocol, fields: { top_k: 4 }, headers: { "anthropic-version": "2026-10-21" } }
    const { headers, text: sent } = claude("claude-haiku-4-5", { native, temperature: 1 })
    expect(headers["anthropic-version"]).toBe("2026-10-21")
    expect(sent).not.toMatch(/temperature|top_k/)
  })

  it("never mention reasoning to a Responses model that has none", () => {
    const fields = { reasoning: { summary: "auto" }, include: ["reasoning.encrypted_content"] }
    const sent = (model: string) =>
      render("codex_responses", { ...hello, native: { protocol: "codex_responses", fields } }, { model, effort: "low" })
    expect(sent("gpt-4.1").text).not.toContain("reasoning")
    expect(sent("gpt-5.2").body).toMatchObject({
      ...fields,
      reasoning: { effort: "low", summary: "auto" },
      store: false
    })
  })
})

describe("schemas", () => {
  const format = (schema: JsonObject) => ({ format: { name: "reply", schema } })

  it("are closed for Claude, with other constraints described", () => {
    const schema = { type: "object", properties: { minimum: { type: "integer", minimum: 1 } } }
    expect(claude("claude-sonnet-4-6", format(schema)).body.output_config.format.schema).toEqual({
      type: "object",
      properties: { minimum: { type: "integer", description: '{"minimum":1}' } },
      additionalProperties: false
    })
  })

  it.each<[string, JsonObject]>([
    ["recursive", { $ref: "#/$defs/T", $defs: { T: { type: "object", properties: { next: { $ref: "#/$defs/T" } } } } }],
    ["a dictionary", { type: "object", additionalProperties: { type: "string" } }],
    ["untyped", { type: "object", properties: { anything: {} } }]
  ])("are put in words for Claude when %s", (_, schema) => {
    const { body } = claude("claude-sonnet-4-6", format(schema))
    expect(body.output_config).toBeUndefined()
    expect(body.system[0].text).toContain("JSON Schema")
  })

  it("are put in words beside JSON mode where that is all there is", () => {
    const { body } = render(
      "chat_completions",
      { ...hello, ...format(weather.parameters) },
      { traits: { structured_output: "json_object" } }
    )
    expect(body.response_format).toEqual({ type: "json_object" })
    expect(body.messages[0].content).toContain(JSON.stringify(weather.parameters))
  })

  it("become one object when a tool takes a union", () => {
    const variant = (kind: string, field: string): JsonObject => ({
      type: "object",
      properties: { kind: { const: kind }, [field]: { type: "array" } },
      required: ["kind", field]
    })
    const tools = [{ name: "t", parameters: { anyOf: [variant("a", "x"), variant("b", "y")] } }]
    const list = { type: "array", items: {} }
    expect(
      render("gemini_native", { ...hello, tools }).body.tools[0].functionDeclarations[0].parametersJsonSchema
    ).toEqual({
      type: "object",
      properties: { kind: { anyOf: [{ enum: ["a"] }, { enum: ["b"] }] }, x: list, y: list },
      required: ["kind"]
    })
  })

  it("are strict only where OpenAI's rules allow", () => {
    const tools = [weather, { name: "open", parameters: { type: "object" } }].map((tool) => ({ ...tool, strict: true }))
    expect(render("codex_responses", { ...hello, tools }).body.tools).toMatchObject([
      { strict: true },
      { strict: false }
    ])
  })
})
