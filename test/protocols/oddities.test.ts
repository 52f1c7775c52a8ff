import { describe, expect, it } from "@effect/vitest"
import { EventStreamCodec } from "@smithy/eventstream-codec"
import type { JsonObject } from "../../src/core/json.ts"
import { origin, readStream, readWhole, sse } from "./wire.ts"

describe("Chat Completions", () => {
  const read = (...events: ReadonlyArray<unknown>) => readStream("chat_completions", sse(...events))
  const delta = (fields: JsonObject, finish_reason: string | null = null) => ({
    choices: [{ delta: fields, finish_reason }]
  })
  const piece = (fields: JsonObject) => delta({ tool_calls: [fields] })
  const hi = delta({ content: "Hi" })

  it("is whole with a finish reason or with [DONE], and cut with neither", () => {
    expect(read(hi, delta({}, "stop")).ending?.reason).toBe("stop")
    expect(read(hi, "[DONE]").ending?.reason).toBe("stop")
    expect(readStream("chat_completions", sse(hi), "data: [DONE]").ending?.reason).toBe("stop")
    expect(read(hi)).toMatchObject({ text: "Hi", ending: undefined })
  })

  it("forgives cost-only chunks, late types, comments and unknown events", () => {
    const clean = read(
      piece({ index: 0, id: "a", type: "function", function: { name: "f", arguments: '{"x":1}' } }),
      "[DONE]"
    )
    const odd = readStream(
      "chat_completions",
      ": OPENROUTER PROCESSING\n\nevent: ping\ndata: still here\n\n",
      sse(
        { choices: [], cost: "0" },
        piece({ index: 0, id: "a", function: { arguments: null } }),
        piece({ index: 0, id: "", function: { name: "f", arguments: '{"x"' } }),
        null,
        { ...piece({ index: 0, id: "a", type: "function", function: { name: "f", arguments: ":1}" } }), error: null },
        "[DONE]",
        "{ never read"
      )
    )
    expect([odd.parts, odd.ending?.reason, odd.failure]).toEqual([clean.parts, "tool_calls", undefined])
  })

  it("takes an unfamiliar chunk that holds an error as an error", () => {
    for (const chunk of [
      { novel: 1, error: "Busy" },
      [{ error: { message: "Busy" } }],
      { choices: [{ error: { message: "Busy" } }] }
    ]) {
      expect(read(hi, chunk, "[DONE]").failure).toContain("Busy")
    }
    expect(readWhole("chat_completions", { base_resp: { status_msg: "Busy" }, choices: null }).failure).toContain(
      "Busy"
    )
  })

  it.each<[string, ReadonlyArray<JsonObject>]>([
    ["no index", [{ id: "a" }, { id: "b" }]],
    [
      "one index",
      [
        { index: 0, id: "a" },
        { index: 0, id: "b" }
      ]
    ],
    ["no id", [{ index: 0 }, { index: 1 }]],
    ["neither", [{}, {}]]
  ])("tells apart parallel calls with %s", (_, heads) => {
    const pieces = heads.map((head, n) => piece({ ...head, function: { name: "f", arguments: `{"n":${n}}` } }))
    expect(read(...pieces, delta({}, "stop")).parts).toMatchObject([{ input: { n: 0 } }, { input: { n: 1 } }])
  })

  it("joins a megabyte of arguments from small pieces", () => {
    const more = sse(piece({ index: 0, function: { arguments: "x".repeat(50) } }))
    const { parts } = readStream(
      "chat_completions",
      sse(piece({ index: 0, id: "a", function: { name: "f", arguments: '{"x":"' } })),
      more.repeat(20_000),
      sse(piece({ index: 0, function: { arguments: '"}' } }), "[DONE]")
    )
    expect(parts).toMatchObject([{ input: { x: "x".repeat(1_000_000) } }])
  })

  it("never delivers half a call, and names the tool", () => {
    const half = piece({ index: 0, id: "a", function: { name: "erase", arguments: '{"path":"/ho' } })
    for (const outcome of [read(half), read(half, "[DONE]")])
      expect(outcome).toMatchObject({ parts: [], failure: expect.stringContaining("erase") })
    expect(read(half, delta({}, "length"))).toMatchObject({ parts: [], ending: { reason: "length" } })
  })

  it("fails on a finish reason that means failure, and on a broken event", () => {
    expect(read(hi, delta({}, "error"), "[DONE]").failure).toMatch(/gave up/)
    expect(read(hi, '{"choices":[{"del', delta({}, "stop")).failure).toMatch(/not valid JSON/)
  })

  it("reads reasoning once, and seals OpenRouter's details", () => {
    const detail = (fields: JsonObject) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] })
    const { parts } = read(
      delta({ reasoning: "H", reasoning_content: "H", ...detail({ text: "H" }) }),
      delta(detail({ text: "m" })),
      delta(detail({ signature: "sig" })),
      hi,
      "[DONE]"
    )
    const data = '[{"type":"reasoning.text","index":0,"text":"Hm","signature":"sig"}]'
    expect(parts).toMatchObject([{ text: "Hm", seal: { origin, data } }, { text: "Hi" }])
  })

  it("reads Mistral's parts, and usage wherever it is put", () => {
    const content: ReadonlyArray<JsonObject> = [
      { type: "thinking", thinking: [{ type: "text", text: "Hm" }] },
      { type: "text", text: "Hi" }
    ]
    const usage = { prompt_tokens: 9, prompt_cache_hit_tokens: 4, cost: 0.5 }
    expect(readWhole("chat_completions", { choices: [{ message: { content }, usage }] })).toMatchObject({
      parts: [
        { type: "reasoning", text: "Hm" },
        { type: "text", text: "Hi" }
      ],
      ending: { usage: { input: 9, cacheRead: 4, cost: 0.5, output: undefined } }
    })
  })

  it("hands on what it does not know", () => {
    const notes = { annotations: [{ type: "url_citation" }] }
    const body = { id: "1", novel: 7, choices: [{ message: { content: "Hi", ...notes }, logprobs: { content: [] } }] }
    const { parts, ending } = readWhole("chat_completions", body)
    expect(parts).toMatchObject([{ native: { fields: { ...notes, logprobs: { content: [] } } } }])
    expect(ending?.native?.fields).toEqual({ novel: 7 })
    expect(read(hi, delta(notes, "stop")).parts).toMatchObject([{ native: { fields: notes } }])
  })
})

describe("Anthropic Messages", () => {
  const start = (index: number, content_block: JsonObject) => ({ type: "content_block_start", index, content_block })
  const grow = (index: number, delta: JsonObject) => ({ type: "content_block_delta", index, delta })
  const stop = (index: number) => ({ type: "content_block_stop", index })
  const read = (...events: ReadonlyArray<unknown>) =>
    readStream("anthropic_messages", sse(...events, { type: "message_stop" }))

  it("follows llama.cpp's overlapping blocks, and keeps no empty signature", () => {
    const { parts } = read(
      start(0, { type: "thinking", thinking: "" }),
      grow(0, { type: "thinking_delta", thinking: "Hm" }),
      start(1, { type: "text", text: "" }),
      grow(1, { type: "text_delta", text: "Hi" }),
      grow(0, { type: "signature_delta", signature: "" }),
      stop(0),
      stop(1)
    )
    expect(parts).toEqual([
      { type: "reasoning", text: "Hm", seal: { origin } },
      { type: "text", text: "Hi" }
    ])
  })

  it("hands on citations and unknown blocks", () => {
    const { parts } = read(
      start(0, { type: "server_tool_use", id: "s", input: {} }),
      grow(0, { type: "input_json_delta", partial_json: '{"query":"q"}' }),
      stop(0),
      start(1, { type: "text", text: "Hi" }),
      grow(1, { type: "citations_delta", citation: { url: "u" } }),
      stop(1)
    )
    expect(parts).toMatchObject([
      { type: "opaque", native: { fields: { input: { query: "q" } } } },
      { native: { fields: { citations: [{ url: "u" }] } } }
    ])
  })

  it("lets only counts that are given replace earlier ones", () => {
    const { ending } = read(
      {
        type: "message_start",
        message: { usage: { input_tokens: 5, cache_creation_input_tokens: 7, output_tokens: 1 } }
      },
      start(0, { type: "text", text: "Hi" }),
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { input_tokens: null, output_tokens: 9 } }
    )
    expect(ending?.usage).toMatchObject({ input: 12, cacheWrite: 7, output: 9 })
  })

  it("gives a refusal's category and explanation", () => {
    const stop_details = { category: "cyber", explanation: "No." }
    expect(readWhole("anthropic_messages", { content: [], stop_reason: "refusal", stop_details }).refusal).toBe(
      "refusal: cyber: No."
    )
  })

  it("does not deliver the call at which a whole reply ran out of tokens", () => {
    const content = [{ type: "tool_use", id: "a", name: "write", input: { path: "x" } }]
    expect(readWhole("anthropic_messages", { content, stop_reason: "max_tokens" })).toMatchObject({
      parts: [],
      ending: { reason: "length" }
    })
  })
})

describe("Responses", () => {
  const read = (...events: ReadonlyArray<unknown>) => readStream("codex_responses", sse(...events))
  const item = { type: "message", content: [{ type: "output_text", text: "Hi" }] }
  const delta = { type: "response.output_text.delta", delta: "Hi" }
  const done = { type: "response.output_item.done", item }
  const completed = (...output: ReadonlyArray<unknown>) => ({ type: "response.completed", response: { output } })

  it("reads an item once, whichever events carry it", () => {
    for (const events of [
      [delta, done, completed(item)],
      [done, completed()],
      [completed(item)],
      [delta, completed(item)],
      [delta, { type: "response.done" }]
    ]) {
      expect(read(...events)).toMatchObject({ text: "Hi", ending: { reason: "stop" } })
    }
  })

  it("fails on a call that never completes, and on a failure with no error", () => {
    const added = { type: "response.output_item.added", item: { type: "function_call", name: "erase" } }
    expect(read(added, completed()).failure).toContain("erase")
    expect(read(delta, { type: "response.failed", response: {} }).failure).toMatch(/gave up/)
  })

  it("hands on an item that it does not know", () => {
    const search = { type: "web_search_call", id: "ws" }
    expect(read(completed(search, item)).parts).toMatchObject([
      { type: "opaque", native: { fields: search } },
      { text: "Hi" }
    ])
  })
})

describe("Gemini", () => {
  const reply = (finishReason: string, ...parts: ReadonlyArray<JsonObject>) => ({
    candidates: [{ content: { parts }, finishReason }]
  })

  it("fails on a malformed call", () => {
    expect(readWhole("gemini_native", reply("MALFORMED_FUNCTION_CALL", { text: "Hi" })).failure).toContain(
      "MALFORMED_FUNCTION_CALL"
    )
  })

  it("ends a reply in an unsupported language as a refusal", () => {
    expect(readWhole("gemini_native", reply("LANGUAGE"))).toMatchObject({
      ending: { reason: "content_filter", nativeReason: "LANGUAGE" },
      refusal: "LANGUAGE"
    })
  })

  it("ends a blocked prompt as a refusal", () => {
    const promptFeedback = {
      blockReason: "OTHER",
      safetyRatings: [
        { category: "HATE", blocked: true },
        { category: "X", blocked: false }
      ]
    }
    expect(readWhole("gemini_native", { promptFeedback }).refusal).toBe("OTHER: HATE")
  })

  it("unwraps Code Assist, seals text, and counts thoughts as output", () => {
    const usageMetadata = { candidatesTokenCount: 2, thoughtsTokenCount: 5 }
    const chunks = [reply("", { text: "Hi" }), reply("STOP", { text: "", thoughtSignature: "sig" }), { usageMetadata }]
    expect(readStream("gemini_native", sse(...chunks.map((response) => ({ response }))))).toMatchObject({
      parts: [{ text: "Hi", seal: { data: "sig" } }],
      ending: { usage: { output: 7, reasoning: 5 } }
    })
  })
})

it("Converse refuses bytes that are no event stream", () => {
  expect(readStream("bedrock_converse", new Uint8Array(32)).failure).toMatch(/not an AWS event stream/)
})

it("Converse joins redacted reasoning that comes in pieces", () => {
  const codec = new EventStreamCodec(String, (text) => Buffer.from(text))
  const frame = (value: string, body: object) =>
    codec.encode({ headers: { ":event-type": { type: "string", value } }, body: Buffer.from(JSON.stringify(body)) })
  const pieces = ["a", "bc"].map((piece) =>
    frame("contentBlockDelta", { delta: { reasoningContent: { redactedContent: btoa(piece) } } })
  )
  const { parts } = readStream("bedrock_converse", ...pieces, frame("contentBlockStop", {}))
  expect(parts).toMatchObject([{ type: "reasoning", seal: { data: `redacted:${btoa("abc")}` } }])
})
