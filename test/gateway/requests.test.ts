import type OpenAI from "openai"
import { describe, expect, it } from "vitest"
import { type Answer, protocols, type Script, Step } from "../../src/testing/index.ts"
import { chainOf, eventsIn, fake, hello, limited, paths, smallest, startGateway, startWith } from "./harness.ts"

/** A lenient primary that is rate limited, and a strict backup: both are sent the request. */
const twoRoutes = async (first: (typeof protocols)[number], second: (typeof protocols)[number], model?: string) => {
  const [own, other] = [await fake(limited, { strict: false }), await fake()]
  return { own, other, ...(await startGateway({ config: chainOf(own.entry(first, model), other.entry(second)) })) }
}

describe("a bad body", () => {
  const user = (content: unknown) => ({ messages: [{ role: "user", content }] })
  it.each([
    ["chat/completions", "{not json", "The body is not valid JSON."],
    ["chat/completions", "[]", "The body must be an object."],
    ["chat/completions", "[".repeat(1_000_000), "The body nests deeper than 200 levels."],
    ["chat/completions", {}, "messages is required."],
    ["chat/completions", { messages: [] }, "messages must not be empty."],
    ["chat/completions", { messages: [{ role: "robot" }] }, "messages[0].role must be one of"],
    ["chat/completions", user([{ type: "text", text: 1 }]), "messages[0].content[0].text must be a string."],
    [
      "chat/completions",
      user([{ type: "image_url", image_url: { url: "file:///a" } }]),
      "image_url.url must be an http"
    ],
    ["chat/completions", { ...hello, n: 2 }, "n is not supported"],
    ["chat/completions", { ...hello, functions: [] }, "functions is not supported"],
    ["chat/completions", { ...hello, max_tokens: 0.5 }, "max_tokens must be a whole number"],
    ["chat/completions", { ...hello, stream: "yes" }, "stream must be true or false."],
    [
      "chat/completions",
      { ...hello, tools: [{ type: "function", function: {} }] },
      "tools[0].function.name is required."
    ],
    ["responses", { input: "hi", previous_response_id: "resp_1" }, "previous_response_id is not supported"],
    ["responses", { input: "hi", background: true }, "background is not supported"],
    ["responses", { input: [{ type: "item_reference", id: "a" }] }, "input[0] is not supported"],
    ["responses", { input: "hi", reasoning: { effort: "lots" } }, "reasoning.effort must be one of"],
    ["messages", user([{ type: "tool_result" }]), "messages[0].content[0].tool_use_id is required."],
    ["chat/completions", { ...hello, tool_choice: { type: "allowed_tools" } }, "tool_choice is not supported"],
    ["messages", { ...hello, tool_choice: { type: "tool" } }, "tool_choice.name is required."]
  ])("to %s gets a 400 that names the fault (%#)", async (path, body, message) => {
    const { post, provider } = await startWith()
    const response = await post(path, body)
    expect([response.status, provider.count]).toEqual([400, 0])
    expect(await response.json()).toMatchObject({
      ...(path === "messages" && { type: "error" }),
      error: { type: "invalid_request_error", message: expect.stringContaining(message) }
    })
  })

  it("is not one whose text is full of brackets and quotes", async () => {
    const { post } = await startWith()
    expect((await post("chat/completions", user(`\\"${"[{".repeat(500)}\\`))).status).toBe(200)
  })
})

describe("what Locum does not know", () => {
  it("passes from a Chat client to a Chat provider alone", async () => {
    const { own, other, post } = await twoRoutes("chat_completions", "anthropic_messages")
    const image = { type: "image_url", image_url: { url: "https://pictures.example/a.png", detail: "low" } }
    const messages = [{ role: "user", name: "ada", content: [image] }]
    const tools = [
      { type: "function", function: { name: "f", novelty: 1 } },
      { type: "web_search", web_search: {} }
    ]
    const extras = { messages, top_k: 7, tools }
    expect(await (await post("chat/completions", extras)).json()).toHaveProperty(
      "locum.attempts.1.adjustments",
      expect.arrayContaining(["name left out", "top_k left out", "tool of type web_search left out"])
    )
    expect(own.requests[0]?.body).toMatchObject(extras)
    expect(JSON.stringify(other.requests[0]?.body)).not.toMatch(/ada|novelty|top_k|web_search/)
  })

  it.each(protocols.filter((name) => name !== "anthropic_messages"))(
    "passes from Claude Code to Anthropic as it came, and is fitted for %s",
    async (protocol) => {
      const { own, other, post } = await twoRoutes("anthropic_messages", protocol, "claude-opus-5")
      const marked = { type: "text", text: "Be brief.", cache_control: { type: "ephemeral" } }
      const body = {
        system: [{ type: "text", text: "x-anthropic-billing-header: cc_version=1" }, marked],
        messages: [
          { role: "user", content: [{ type: "text", text: "hi" }] },
          { role: "system", content: [{ type: "text", text: "It is Monday." }], output_config: { effort: "medium" } }
        ],
        tools: [{ name: "Later", input_schema: { type: "object", properties: {} }, defer_loading: true }],
        metadata: { user_id: "someone" },
        max_tokens: 128_000,
        thinking: { type: "adaptive", display: "omitted" },
        context_management: { edits: [{ type: "clear_thinking_20251015", keep: "all" }] },
        output_config: { effort: "medium" },
        stream: true
      }
      const headers = { "anthropic-version": "2026-10-21", "anthropic-beta": "context-management-2025-06-27" }
      expect(await (await post("messages?beta=true", body, { headers })).text()).toContain("message_stop")
      expect(own.requests[0]).toMatchObject({ body, headers })
      const sent = JSON.stringify([other.requests[0]?.body, other.requests[0]?.headers])
      expect(sent).toMatch(/Be brief[^]*It is Monday/)
      expect(sent).not.toMatch(/billing|context.management|someone|defer_loading|anthropic-version/)
    }
  )

  it("passes from a Responses client to a Responses provider alone", async () => {
    const { own, other, post } = await twoRoutes("codex_responses", "chat_completions")
    const search = { type: "web_search_call", id: "ws_1", status: "completed" }
    const extras = {
      prompt_cache_key: "k",
      reasoning: { effort: "low", summary: "auto" },
      tools: [{ type: "web_search" }]
    }
    const input = [{ role: "user", content: "a" }, search, { role: "user", content: "b" }]
    await post("responses", { input, ...extras }, { headers: { "x-codex-window-id": "w", originator: "codex_exec" } })
    expect(own.requests[0]).toMatchObject({
      body: { ...extras, input: [{}, search, {}] },
      headers: { "x-codex-window-id": "w" }
    })
    expect(own.requests[0]?.headers.originator).not.toBe("codex_exec")
    expect(JSON.stringify(other.requests)).not.toMatch(/web_search|prompt_cache_key|x-codex/)
  })

  it("comes back from a Chat provider", async () => {
    const logprobs = { content: [{ token: "Hi", logprob: -0.1 }] }
    const annotations = [{ type: "url_citation" }]
    const choices = [
      { index: 0, message: { role: "assistant", content: "Hi", annotations }, logprobs, finish_reason: "stop" }
    ]
    const { openai } = await startWith(Step.raw({ body: { choices, system_fingerprint: "fp" } }))
    expect(await openai.chat.completions.create(hello)).toMatchObject({ choices, system_fingerprint: "fp" })
  })

  it("comes back from a Messages provider, to a Messages client alone", async () => {
    const search = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: { query: "q" } }
    const cited = {
      type: "text",
      text: "Found.",
      citations: [{ type: "web_search_result_location", url: "https://a.example" }]
    }
    const ending = { stop_reason: "stop_sequence", stop_sequence: "END" }
    const events = [
      { type: "message_start", message: { content: [] } },
      ...[search, cited].flatMap((content_block, index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_stop", index }
      ]),
      { type: "message_delta", delta: ending, usage: { output_tokens: 1 } },
      { type: "message_stop" }
    ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    const reply = { content: [search, cited], ...ending }
    const { anthropic, openai } = await startWith(
      ({ stream }) =>
        Step.raw(stream ? { body: events, headers: { "content-type": "text/event-stream" } } : { body: reply }),
      "anthropic_messages"
    )
    expect(await anthropic.messages.create(smallest.messages)).toMatchObject(reply)
    expect(await anthropic.messages.stream(smallest.messages).finalMessage()).toMatchObject(reply)
    expect((await openai.chat.completions.stream(hello).finalMessage()).content).toBe("Found.")
  })

  it("comes back on a call to a tool that the vendor's search found", async () => {
    const call = { type: "function_call", call_id: "call_1", namespace: "crm", name: "find", arguments: "{}" }
    const { openai } = await startWith(Step.raw({ body: { status: "completed", output: [call] } }), "codex_responses")
    expect((await openai.responses.create(smallest.responses)).output).toMatchObject([call])
  })

  const sent = (block: object) => [{ role: "user", content: [block] }]
  const result = (block: object) => sent({ type: "tool_result", tool_use_id: "a", content: [block] })
  const search = { type: "web_search_20250305", name: "web_search" }
  const protocolOf = {
    "chat/completions": "chat_completions",
    responses: "codex_responses",
    messages: "anthropic_messages"
  } as const

  it.each([
    ["video_url block", "chat/completions", { messages: sent({ type: "video_url" }) }],
    ["input_file block", "responses", { input: sent({ type: "input_file", file_id: "file-1" }) }],
    ["input_audio block", "responses", { input: sent({ type: "input_audio" }) }],
    ["compaction block", "responses", { input: [{ type: "compaction" }, ...hello.messages] }],
    ["shell tool", "responses", { tools: [{ type: "shell" }] }],
    ["tool_choice", "responses", { tools: [{ type: "file_search" }], tool_choice: { type: "file_search" } }],
    ["file_search tool", "responses", { tools: [{ type: "file_search" }], tool_choice: "required" }],
    ["container_upload block", "messages", { messages: sent({ type: "container_upload", file_id: "file-1" }) }],
    ["search_result block", "messages", { messages: result({ type: "search_result" }) }],
    ["bash_20250124 tool", "messages", { tools: [{ type: "bash_20250124", name: "bash" }] }],
    ["web_search_20250305 tool", "messages", { tools: [search], tool_choice: { type: "tool", name: "web_search" } }]
  ] as const)("is never dropped when it is a %s sent to %s", async (what, path, fields) => {
    const { own, other, post } = await twoRoutes(protocolOf[path], "gemini_native")
    const response = await post(path, { ...smallest[path], ...fields })
    expect([response.status, own.count, other.count]).toEqual([429, 1, 0])
    expect(await response.text()).toContain(`only ${protocolOf[path]} can carry the request's ${what}`)
  })

  it("gets a 400 when no route can carry it", async () => {
    const { post, provider } = await startWith()
    const response = await post("messages", { messages: sent({ type: "container_upload" }) })
    expect([response.status, provider.count]).toEqual([400, 0])
  })

  it("is left out when it only refers to a deferred tool", async () => {
    const { post } = await startWith()
    const messages = result({ type: "tool_reference", tool_name: "Later" })
    expect((await post("messages", { messages })).status).toBe(200)
  })
})

describe("a signature from elsewhere", () => {
  const ask = { role: "user", content: "hi" }
  const thinking = [
    { type: "thinking", thinking: "Hm", signature: "theirs-1" },
    { type: "redacted_thinking", data: "theirs-2" }
  ]
  const details = [{ type: "reasoning.encrypted", data: "theirs-1" }]
  const item = { type: "reasoning", summary: [], encrypted_content: "theirs-1" }
  it.each([
    [
      "messages",
      "anthropic_messages",
      { messages: [ask, { role: "assistant", content: [...thinking, { type: "text", text: "A" }] }, ask] },
      thinking
    ],
    [
      "chat/completions",
      "chat_completions",
      { messages: [ask, { role: "assistant", content: "A", reasoning_details: details }, ask] },
      details
    ],
    ["responses", "codex_responses", { input: [ask, item, { role: "assistant", content: "A" }, ask] }, [item]]
  ] as const)("sent to %s goes to %s alone", async (path, protocol, body, blocks) => {
    const { own, other, post } = await twoRoutes(protocol, "bedrock_converse")
    expect((await post(path, body)).status).toBe(200)
    for (const block of blocks) expect(JSON.stringify(own.requests[0]?.body)).toContain(JSON.stringify(block))
    expect(JSON.stringify(other.requests[0]?.body)).not.toContain("theirs")
  })
})

const calls: Answer["toolCalls"] = [
  { name: "apply_patch", arguments: { input: "*** Begin Patch" } },
  { name: "clock__sleep", arguments: { seconds: 1 } }
]
const patch = {
  type: "custom",
  name: "apply_patch",
  format: { type: "grammar", syntax: "lark", definition: "start: PATCH" }
} as const
const sleep = {
  type: "function",
  name: "sleep",
  parameters: { type: "object", properties: { seconds: { type: "number" } } }
} as const
const opening: OpenAI.Responses.ResponseInput = [
  {
    type: "additional_tools",
    role: "developer",
    tools: [
      { type: "namespace", name: "functions", description: "", tools: [patch] },
      { type: "namespace", name: "clock", description: "Time.", tools: [sleep] }
    ]
  },
  { role: "user", content: "Go" }
]

it.each(protocols)("lets Codex's custom and namespaced tools work over %s", async (protocol) => {
  const { openai, provider } = await startWith([Step.answer({ toolCalls: calls }), "Done"], protocol)
  const { output } = await openai.responses.stream({ model: "any", input: opening }).finalResponse()
  const made = output.flatMap((item) =>
    item.type === "custom_tool_call" || item.type === "function_call" ? [item] : []
  )
  expect(JSON.stringify(provider.requests[0]?.body)).toContain("start: PATCH")
  expect(made).toMatchObject([
    { type: "custom_tool_call", namespace: "functions", name: "apply_patch", input: "*** Begin Patch" },
    { type: "function_call", namespace: "clock", name: "sleep", arguments: '{"seconds":1}' }
  ])

  const results = made.map(({ type, call_id }) => ({ type: `${type}_output`, call_id, output: `result of a ${type}` }))
  const input = [...opening, ...output, ...results] as OpenAI.Responses.ResponseInput
  expect((await openai.responses.create({ model: "any", input })).output_text).toBe("Done")
  expect(JSON.stringify(provider.requests[1]?.body)).toMatch(
    /Begin Patch.*clock__sleep.*of a custom_tool_call.*of a function_call/
  )
})

describe.each([true, false])("a provider's own fields in usage (stream: %s)", (stream) => {
  const extra = { queue_time: 0.5 }
  const chat = {
    choices: [{ message: { content: "Hi" }, finish_reason: "stop" }],
    usage: { prompt_tokens: 3, completion_tokens: 1, completion_tokens_details: { audio_tokens: 1 }, ...extra }
  }
  const counts = { input_tokens: 3, output_tokens: 1, ...extra }
  const message = { content: [{ type: "text", text: "Hi" }], stop_reason: "end_turn", usage: counts }
  const response = { output: [{ type: "message", content: [{ type: "output_text", text: "Hi" }] }], usage: counts }
  const messageEvents = [
    { type: "message_start", message: { usage: { ...counts, output_tokens: 0 } } },
    { type: "content_block_start", index: 0, content_block: message.content[0] },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } }
  ]

  it.each([
    ["chat/completions", "chat_completions", chat, [chat], chat.usage],
    ["messages", "anthropic_messages", message, messageEvents, counts],
    ["responses", "codex_responses", response, [{ type: "response.completed", response }], counts]
  ] as const)("reach a client of %s, and no other", async (own, protocol, whole, events, usage) => {
    const headers = { "content-type": stream ? "text/event-stream" : "application/json" }
    const body = stream ? events.map((event) => `data: ${JSON.stringify(event)}\n\n`) : JSON.stringify(whole)
    const { post } = await startWith(Step.raw({ headers, body }), protocol)
    for (const path of paths) {
      const options = stream && path === "chat/completions" ? { stream_options: { include_usage: true } } : {}
      const text = await (await post(path, { ...smallest[path], stream, ...options })).text()
      expect(text).toContain('"Hi"')
      expect(text.split("queue_time")).toHaveLength(path === own ? 2 : 1)
      const last = stream ? eventsIn(text).findLast((event) => event.type !== "message_stop") : JSON.parse(text)
      if (path === own) expect(last.response ?? last).toMatchObject({ usage })
    }
  })
})

describe("OpenAI's own tool types", () => {
  const onOpenAi = async (script: Script, model = "gpt-5.5") => {
    const [openai, backup] = [await fake(script), await fake("From the backup")]
    const primary = { ...openai.entry("codex_responses", model), provider: "openai" }
    const config = { model: primary, fallback_providers: [backup.entry("codex_responses")] }
    return { provider: openai, backup, ...(await startGateway({ config })) }
  }

  it.each([true, false])("reach it as they came, and its backup as functions (stream: %s)", async (stream) => {
    const { openai, provider, backup } = await onOpenAi([Step.answer({ toolCalls: calls }), limited])
    const asked = { model: "any", input: opening }
    const { output } = await (stream ? openai.responses.stream(asked).finalResponse() : openai.responses.create(asked))
    const made = [
      { type: "custom_tool_call", namespace: "functions", name: "apply_patch", input: "*** Begin Patch" },
      { type: "function_call", namespace: "clock", name: "sleep", arguments: '{"seconds":1}' }
    ]
    expect(output).toMatchObject(made)
    expect(provider.requests[0]?.body).not.toHaveProperty("tools")

    const results = output.map((item) => ({
      type: `${item.type}_output`,
      call_id: "call_id" in item && item.call_id,
      output: "Fine"
    }))
    const input = [...opening, ...output, ...results] as OpenAI.Responses.ResponseInput
    expect((await openai.responses.create({ model: "any", input })).output_text).toBe("From the backup")
    expect(provider.requests[1]).toMatchObject({
      rejection: undefined,
      body: { input: [opening[0], { role: "user" }, ...made, ...results] }
    })
    expect(backup.requests[0]?.body).toMatchObject({
      tools: [
        { type: "function", name: "apply_patch" },
        { type: "function", name: "clock__sleep" }
      ]
    })
    expect(JSON.stringify(backup.requests[0]?.body)).not.toMatch(/custom_tool|additional_tools|namespace/)
  })

  it.each([
    ["gpt-5.5", patch],
    ["gpt-4.1", { type: "function", name: "apply_patch" }]
  ])("can be forced on %s", async (model, tool) => {
    const { openai, provider } = await onOpenAi(Step.answer({ toolCalls: calls?.slice(0, 1) }), model)
    const tool_choice = { type: "custom", name: "apply_patch" } as const
    const { output } = await openai.responses.create({ model: "any", input: "Go", tools: [patch], tool_choice })
    expect(provider.requests[0]?.body).toMatchObject({
      tools: [tool],
      tool_choice: { type: tool.type, name: tool.name }
    })
    expect(output).toMatchObject([{ type: "custom_tool_call", input: "*** Begin Patch" }])
  })

  it("never deliver half a custom call", async () => {
    const { openai } = await onOpenAi(Step.cut({ after: { toolCalls: calls?.slice(0, 1) } }))
    const { output } = await openai.responses.stream({ model: "any", input: opening }).finalResponse()
    expect(output).toMatchObject([{ type: "message" }])
  })
})

it("sends Claude's ceiling to a Messages provider whose cap is unknown", async () => {
  const { post, provider } = await startWith("Hi", "anthropic_messages", "some-model")
  await post("messages", { ...hello, max_tokens: 128_000 })
  expect(provider.requests[0]?.body).toMatchObject({ max_tokens: 128_000 })
})

it("translates the settings of each dialect", async () => {
  const { post, provider } = await startWith(Step.answer("{}"))
  const schema = { type: "object", properties: {} }
  await post("messages", {
    ...hello,
    max_tokens: 77,
    temperature: 0.5,
    stop_sequences: ["END"],
    tools: [{ name: "f", input_schema: schema }],
    tool_choice: { type: "any", disable_parallel_tool_use: true },
    output_config: { format: { type: "json_schema", schema } }
  })
  await post("responses", {
    input: "hi",
    max_output_tokens: 77,
    top_p: 0.5,
    tools: [{ type: "function", name: "f", parameters: schema }],
    tool_choice: { type: "function", name: "f" },
    text: { format: { type: "json_schema", name: "thing", schema } }
  })
  await post("messages", { ...hello, max_tokens: 128_000 })
  const [first, second, uncapped] = provider.requests.map(({ body }) => body)
  expect(first).toMatchObject({
    temperature: 0.5,
    stop: ["END"],
    tool_choice: "required",
    parallel_tool_calls: false,
    response_format: { json_schema: { schema } }
  })
  expect(second).toMatchObject({
    top_p: 0.5,
    tool_choice: { function: { name: "f" } },
    response_format: { json_schema: { name: "thing" } }
  })
  expect([first, second, uncapped].map((body) => body?.max_tokens ?? body?.max_completion_tokens)).toEqual([
    77,
    77,
    undefined
  ])
})

const thing = { type: "object", properties: {}, description: "A thing." }
const described = { name: "thing", schema: thing, description: "For a form." }

it.each([
  ["chat/completions", { response_format: { type: "json_schema", json_schema: described } }, "For a form.\n\nA thing."],
  ["chat/completions", { response_format: { type: "json_object", schema: thing } }, "A thing."],
  ["responses", { text: { format: { type: "json_schema", ...described } } }, "For a form.\n\nA thing."],
  ["messages", { output_format: { type: "json_schema", schema: thing } }, "A thing."]
] as const)("sends on all that a format sent to %s asks for (%#)", async (path, fields, description) => {
  const { post, provider } = await startWith("{}")
  await post(path, { ...smallest[path], ...fields })
  expect(provider.requests[0]?.body).toMatchObject({ response_format: { json_schema: { schema: { description } } } })
})
