import Anthropic from "@anthropic-ai/sdk"
import * as Bedrock from "@aws-sdk/client-bedrock-runtime"
import { type Content, GoogleGenAI } from "@google/genai"
import { NodeHttpHandler } from "@smithy/node-http-handler"
import OpenAI from "openai"
import { describe, expect, it } from "vitest"
import { type Answer, type StartedFake, Step } from "../../src/testing/index.ts"
import { fakeFor } from "./http.ts"

const paris = { city: "Paris 🙂" }
const oslo = { city: "Oslo" }
const full: Answer = {
  reasoning: ["Two ", "cities"],
  text: ["Look", "ing"],
  toolCalls: [
    { name: "weather", arguments: paris },
    { name: "weather", arguments: oslo }
  ],
  usage: { input: 100, cacheRead: 30, cacheWrite: 20, output: 40, reasoning: 15 }
}
const throttled = Step.fail("rate_limit", { retryAfter: 7 })
const hi = { role: "user", content: "Hi" } as const
const ways = [
  ["whole", false],
  ["streamed", true]
] as const

const collect = async <A>(items: AsyncIterable<A> | undefined): Promise<Array<A>> => {
  const all: Array<A> = []
  for await (const item of items ?? []) all.push(item)
  return all
}

const openAi = (fake: StartedFake): OpenAI =>
  new OpenAI({ baseURL: fake.entry().base_url, apiKey: fake.key, maxRetries: 0 })

describe("openai on Chat Completions", () => {
  const ask = (fake: StartedFake, stream: boolean, messages: Array<OpenAI.ChatCompletionMessageParam> = [hi]) => {
    const { completions } = openAi(fake).chat
    return stream
      ? completions
          .stream({ model: "gpt-4.1", messages, stream_options: { include_usage: true } })
          .finalChatCompletion()
      : completions.create({ model: "gpt-4.1", messages })
  }

  it.each(ways)("reads text, parallel calls and usage, %s", async (_, stream) => {
    const { choices, usage } = await ask(await fakeFor(Step.answer(full)), stream)
    const tool_calls = [paris, oslo].map((city) => ({ function: { name: "weather", arguments: JSON.stringify(city) } }))
    expect(choices).toMatchObject([{ finish_reason: "tool_calls", message: { content: "Looking", tool_calls } }])
    expect(usage).toMatchObject({
      prompt_tokens: 100,
      completion_tokens: 40,
      prompt_tokens_details: { cached_tokens: 30 }
    })
  })

  it.each(["deepseek", "gemini", "groq", "kimi", "mistral", "openrouter"] as const)(
    "can replay its own turn to %s",
    async (dialect) => {
      const fake = await fakeFor([Step.answer(full), "Done"], { dialect })
      const turn = (await ask(fake, false)).choices.map(({ message }) => ({ ...message, refusal: undefined }))
      const results = (turn[0]?.tool_calls ?? []).map(({ id }) => ({
        role: "tool" as const,
        tool_call_id: id,
        content: "ok"
      }))
      expect((await ask(fake, true, [hi, ...turn, ...results])).choices[0]?.message.content).toBe("Done")
    }
  )

  it.each(ways)("reads a refusal, %s", async (_, stream) => {
    const { choices } = await ask(await fakeFor(Step.refuse({ explanation: "No" })), stream)
    expect(choices[0]?.message.refusal).toBe("No")
  })

  it("throws its own errors, before a stream and inside one", async () => {
    const fake = await fakeFor([throttled, Step.failInReply("transient", { after: "Hel" }), Step.cut({ after: "Hel" })])
    await expect(ask(fake, false)).rejects.toBeInstanceOf(OpenAI.RateLimitError)
    await expect(ask(fake, true)).rejects.toMatchObject({ type: "server_error" })
    await expect(ask(fake, true)).rejects.toThrow("finish_reason")
  })

  it("lists models", async () => {
    const { data } = await openAi(await fakeFor("", { models: ["a", "b"] })).models.list()
    expect(data.map(({ id }) => id)).toEqual(["a", "b"])
  })
})

describe("openai on Responses", () => {
  const ask = (fake: StartedFake, stream: boolean, input: OpenAI.Responses.ResponseInput = [hi]) => {
    const { responses } = openAi(fake)
    const include: Array<OpenAI.Responses.ResponseIncludable> = ["reasoning.encrypted_content"]
    const request = { model: "gpt-5.2", store: false, include, input }
    return stream ? responses.stream(request).finalResponse() : responses.create(request)
  }

  it.each(ways)("reads reasoning, text, parallel calls and usage, %s", async (_, stream) => {
    const { output, usage, status } = await ask(await fakeFor(Step.answer(full)), stream)
    expect(status).toBe("completed")
    expect(output).toMatchObject([
      { type: "reasoning", summary: [{ text: "Two cities" }], encrypted_content: expect.any(String) },
      { type: "message", content: [{ text: "Looking" }] },
      { type: "function_call", arguments: JSON.stringify(paris) },
      { type: "function_call", arguments: JSON.stringify(oslo) }
    ])
    expect(usage).toMatchObject({
      input_tokens: 100,
      output_tokens: 40,
      output_tokens_details: { reasoning_tokens: 15 }
    })
  })

  it("can replay reasoning to its issuer only, and no item without it", async () => {
    const fake = await fakeFor(Step.answer({ reasoning: "Hm", text: "Yes" }))
    const { output, id } = await ask(fake, false)
    const turn = output.flatMap((item) => (item.type === "reasoning" || item.type === "message" ? [item] : []))
    await expect(ask(fake, false, [hi, ...turn, hi])).resolves.toMatchObject({ output_text: "Yes" })
    await expect(ask(await fakeFor(), false, [hi, ...turn, hi])).rejects.toMatchObject({
      code: "invalid_encrypted_content"
    })
    await expect(ask(fake, false, [hi, ...turn.slice(1), hi])).rejects.toThrow("without its required 'reasoning' item")
    const next = openAi(fake).responses.create({ model: "gpt-5.2", input: "Hi", previous_response_id: id })
    await expect(next).resolves.toMatchObject({ output_text: "Yes" })
  })

  it.each(ways)("reads a refusal and a truncation, %s", async (_, stream) => {
    const fake = await fakeFor([Step.refuse({ explanation: "No" }), Step.answer({ text: "Hel", finish: "length" })])
    expect((await ask(fake, stream)).output).toMatchObject([{ content: [{ type: "refusal", refusal: "No" }] }])
    expect((await ask(fake, stream)).incomplete_details).toEqual({ reason: "max_output_tokens" })
  })

  it("reads errors, before a stream and inside one", async () => {
    const fake = await fakeFor([Step.fail("capacity"), Step.failInReply("rate_limit", { after: "Hel" })])
    await expect(ask(fake, true)).rejects.toMatchObject({ status: 429, code: "insufficient_quota" })
    await expect(ask(fake, true)).resolves.toMatchObject({ status: "failed", error: { code: "rate_limit_exceeded" } })
  })

  it("finds the Codex backend's items in their own events only", async () => {
    const { responses } = openAi(await fakeFor("Hello", { dialect: "codex" }))
    const events = await collect(await responses.create({ model: "gpt-5.2", input: [hi], store: false, stream: true }))
    expect(events.slice(-2)).toMatchObject([
      { type: "response.output_item.done", item: { content: [{ text: "Hello" }] } },
      { type: "response.completed", response: { output: [] } }
    ])
  })
})

describe("@anthropic-ai/sdk", () => {
  const client = (fake: StartedFake) => new Anthropic({ baseURL: fake.url, apiKey: fake.key, maxRetries: 0 })
  const ask = (fake: StartedFake, stream: boolean, fields?: Partial<Anthropic.MessageCreateParamsNonStreaming>) => {
    const request = { model: "claude-opus-5-5", max_tokens: 99, messages: [hi], ...fields }
    return stream ? client(fake).messages.stream(request).finalMessage() : client(fake).messages.create(request)
  }
  const replaying = (content: Array<Anthropic.ContentBlock>) => ({
    messages: [hi, { role: "assistant" as const, content }, hi]
  })

  it.each(ways)("reads thinking, text, parallel calls and usage, %s", async (_, stream) => {
    expect(await ask(await fakeFor(Step.answer({ ...full, redactedReasoning: true })), stream)).toMatchObject({
      stop_reason: "tool_use",
      content: [
        { type: "thinking", thinking: "Two cities", signature: expect.stringMatching(/./) },
        { type: "redacted_thinking" },
        { type: "text", text: "Looking" },
        { type: "tool_use", input: paris },
        { type: "tool_use", input: oslo }
      ],
      usage: { input_tokens: 50, cache_read_input_tokens: 30, cache_creation_input_tokens: 20, output_tokens: 40 }
    })
  })

  it.each(ways)("can replay thinking only whole, to its issuer, in its conversation, %s", async (_, stream) => {
    const fake = await fakeFor(Step.answer({ reasoning: "Hm", redactedReasoning: true, text: "Yes" }))
    const { content } = await ask(fake, stream)
    const edited = content.map((block) => (block.type === "thinking" ? { ...block, thinking: "Other" } : block))
    await expect(ask(fake, false, replaying(content))).resolves.toMatchObject({ stop_reason: "end_turn" })
    await expect(ask(await fakeFor(), false, replaying(content))).rejects.toThrow("Invalid `signature`")
    for (const changed of [edited, content.toSpliced(1, 1), content.toReversed()]) {
      await expect(ask(fake, false, replaying(changed))).rejects.toThrow("cannot be modified")
    }
    await expect(ask(fake, false, { ...replaying(content), system: "New" })).rejects.toThrow("different conversation")
  })

  it("can ask for thinking from another conversation to be dropped", async () => {
    const fake = await fakeFor(Step.answer({ reasoning: "Hm", text: "Yes" }))
    const reply = client(fake).beta.messages.create({
      ...replaying((await ask(fake, false)).content),
      model: "claude-opus-5-5",
      max_tokens: 99,
      system: "New",
      betas: ["thinking-binding-controls-2026-08-01"],
      thinking: { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } }
    })
    await expect(reply).resolves.toMatchObject({ stop_reason: "end_turn" })
  })

  it.each(ways)("reads a refusal, %s", async (_, stream) => {
    expect(await ask(await fakeFor(Step.refuse({ category: "cyber", explanation: "No" })), stream)).toMatchObject({
      stop_reason: "refusal",
      stop_details: { category: "cyber", explanation: "No" }
    })
  })

  it("throws its own errors, before a stream and inside one", async () => {
    const fake = await fakeFor([throttled, Step.failInReply("transient", { after: "Hel" })])
    await expect(ask(fake, false)).rejects.toBeInstanceOf(Anthropic.RateLimitError)
    await expect(ask(fake, true)).rejects.toThrow("overloaded_error")
  })

  it("lists models", async () => {
    const { data } = await client(await fakeFor("", { models: ["a"] })).models.list()
    expect(data).toMatchObject([{ type: "model", id: "a" }])
  })
})

describe("@google/genai", () => {
  const client = (fake: StartedFake) =>
    new GoogleGenAI({ vertexai: false, apiKey: fake.key, httpOptions: { baseUrl: fake.url } })
  const hello = { role: "user", parts: [{ text: "Hi" }] }
  const ask = async (fake: StartedFake, stream: boolean, contents: Array<Content> = [hello]) => {
    const request = { model: "gemini-3-pro", contents }
    const { models } = client(fake)
    const chunks = stream
      ? await collect(await models.generateContentStream(request))
      : [await models.generateContent(request)]
    const parts = chunks.flatMap(({ candidates }) => candidates?.[0]?.content?.parts ?? [])
    return { parts: parts.filter((part) => part.text !== "" || part.thoughtSignature), last: chunks.at(-1) }
  }

  it.each(ways)("reads thoughts, text, parallel calls and usage, %s", async (_, stream) => {
    const fake = await fakeFor(Step.answer(full))
    const { parts, last } = await ask(fake, stream)
    expect(parts.map(({ thought, text }) => (thought ? text : "")).join("")).toBe("Two cities")
    expect(parts.map(({ thought, text }) => (thought ? "" : text)).join("")).toBe("Looking")
    expect(parts.slice(-2)).toMatchObject([
      { functionCall: { args: paris }, thoughtSignature: expect.any(String) },
      { functionCall: { args: oslo } }
    ])
    expect(last).toMatchObject({
      candidates: [{ finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: 100,
        cachedContentTokenCount: 30,
        candidatesTokenCount: 25,
        thoughtsTokenCount: 15
      }
    })
    expect(fake.requests).toMatchObject([{ key: fake.key, model: "gemini-3-pro", stream }])
  })

  it("can replay a signature only on its own part, to its issuer", async () => {
    const fake = await fakeFor([Step.answer(full), "Done"])
    const { parts } = await ask(fake, true)
    const results = {
      role: "user",
      parts: [paris, oslo].map((response) => ({ functionResponse: { name: "weather", response } }))
    }
    const replay = [hello, { role: "model", parts }, results]
    const moved = { role: "model", parts: [{ text: "Looking", thoughtSignature: parts.at(-2)?.thoughtSignature }] }
    expect((await ask(fake, false, replay)).last?.text).toBe("Done")
    await expect(ask(await fakeFor(), false, replay)).rejects.toThrow("Corrupted thought signature")
    await expect(ask(fake, false, [hello, moved, hello])).rejects.toThrow("Corrupted thought signature")
  })

  it.each(ways)("reads a blocked prompt and an error, %s", async (_, stream) => {
    const fake = await fakeFor([Step.refuse(), throttled])
    expect((await ask(fake, stream)).last?.promptFeedback?.blockReason).toBe("PROHIBITED_CONTENT")
    await expect(ask(fake, stream)).rejects.toMatchObject({ status: 429, message: expect.stringContaining("7s") })
  })

  it("notices a cut inside a call", async () => {
    await expect(ask(await fakeFor(Step.cut({ after: full })), true)).rejects.toThrow("Incomplete JSON")
  })

  it("lists models", async () => {
    const { page } = await client(await fakeFor("", { models: ["a"] })).models.list()
    expect(page).toMatchObject([{ name: "models/a" }])
  })
})

describe("@aws-sdk/client-bedrock-runtime", () => {
  const client = (fake: StartedFake) =>
    new Bedrock.BedrockRuntimeClient({
      endpoint: fake.url,
      region: "us-east-1",
      defaultsMode: "standard",
      maxAttempts: 1,
      authSchemePreference: ["sigv4"],
      credentials: { accessKeyId: "MADEUP", secretAccessKey: "made-up" },
      requestHandler: new NodeHttpHandler()
    })
  const modelId = "us.anthropic.claude-opus-5-5-v1:0"
  const hello: Bedrock.Message = { role: "user", content: [{ text: "Hi" }] }
  const ask = (fake: StartedFake, messages = [hello]) =>
    client(fake).send(new Bedrock.ConverseCommand({ modelId, messages }))
  const stream = async (fake: StartedFake) =>
    collect((await client(fake).send(new Bedrock.ConverseStreamCommand({ modelId, messages: [hello] }))).stream)
  const usage = { inputTokens: 50, cacheReadInputTokens: 30, cacheWriteInputTokens: 20, outputTokens: 40 }

  it("reads reasoning, text, parallel calls and usage, whole", async () => {
    const fake = await fakeFor(Step.answer(full))
    const content = [
      { reasoningContent: { reasoningText: { text: "Two cities", signature: expect.any(String) } } },
      { text: "Looking" },
      { toolUse: { input: paris } },
      { toolUse: { input: oslo } }
    ]
    expect(await ask(fake)).toMatchObject({ stopReason: "tool_use", usage, output: { message: { content } } })
    expect(fake.requests).toMatchObject([{ key: "MADEUP", model: modelId }])
  })

  it("reads them from the binary stream", async () => {
    const events = await stream(await fakeFor(Step.answer(full)))
    const blocks: Array<string> = []
    for (const { contentBlockIndex = -1, delta } of events.flatMap((event) => event.contentBlockDelta ?? [])) {
      const piece = delta?.text ?? delta?.toolUse?.input ?? delta?.reasoningContent?.text ?? ""
      blocks[contentBlockIndex] = (blocks[contentBlockIndex] ?? "") + piece
    }
    expect(blocks).toEqual(["Two cities", "Looking", JSON.stringify(paris), JSON.stringify(oslo)])
    expect(events.slice(-2)).toMatchObject([{ messageStop: { stopReason: "tool_use" } }, { metadata: { usage } }])
  })

  it("can replay reasoning to its issuer only", async () => {
    const fake = await fakeFor(Step.answer({ reasoning: "Hm", redactedReasoning: true, text: "Yes" }))
    const replay = [hello, (await ask(fake)).output?.message ?? hello, hello]
    await expect(ask(fake, replay)).resolves.toMatchObject({ stopReason: "end_turn" })
    await expect(ask(await fakeFor(), replay)).rejects.toBeInstanceOf(Bedrock.ValidationException)
  })

  it("throws its own errors, before a stream and inside one", async () => {
    const fake = await fakeFor([throttled, Step.failInReply("transient", { after: "Hel" })])
    await expect(ask(fake)).rejects.toBeInstanceOf(Bedrock.ThrottlingException)
    await expect(stream(fake)).rejects.toBeInstanceOf(Bedrock.ServiceUnavailableException)
  })
})
