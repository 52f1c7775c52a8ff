import { describe, expect, it, vi } from "vitest"
import { Step } from "../../src/testing/index.ts"
import { chainOf, eventsIn, fake, hello, limited, paths, smallest, startGateway, startWith } from "./harness.ts"

describe.each(paths)("POST /v1/%s", (path) => {
  const streamed = { ...smallest[path], stream: true }

  it.each([true, false])("says who answered after a failover, streaming %s", async (stream) => {
    const [primary, backup] = [await fake(limited), await fake("Hello")]
    const { post, events } = await startGateway({
      config: chainOf(primary.entry(), backup.entry(undefined, "模型 5%"))
    })
    const response = await post(path, { ...smallest[path], stream })
    expect(response.headers.get("x-locum-provider")).toBe("custom")
    expect(decodeURIComponent(response.headers.get("x-locum-model") ?? "")).toBe("模型 5%")
    expect(await response.text()).toMatch(
      /"locum":\{"provider":"custom","model":"模型 5%","attempts":\[.*"rate_limit".*"ok"/
    )
    expect(events.map(({ _tag }) => _tag)).toContain("Switched")
  })

  it("starts once when the primary fails inside a 200, even after reasoning", async () => {
    const primary = await fake(Step.failInReply("rate_limit", { retryAfter: 3600, after: { reasoning: "Hm" } }))
    const backup = await fake("Hello")
    const config = { ...chainOf(primary.entry("anthropic_messages"), backup.entry()), agent: { api_max_retries: 1 } }
    const text = await (await (await startGateway({ config })).post(path, streamed)).text()
    const start = {
      "chat/completions": /"role":"assistant"/g,
      messages: /event: message_start/g,
      responses: /event: response.created/g
    }
    expect(text.match(start[path])).toHaveLength(1)
    expect(text).toContain("Hello")
    expect(text).toContain('"locum":{"provider":"custom","model":"gpt-4.1"')
  })

  it("answers a spent chain with 429 and Retry-After, also while it is benched", async () => {
    const [primary, backup] = [await fake(limited), await fake(Step.fail("capacity", { retryAfter: 7200 }))]
    const { post } = await startGateway({ config: chainOf(primary.entry(), backup.entry()) })
    for (const body of [streamed, smallest[path]]) {
      const { status, headers } = await post(path, body)
      expect([status, headers.get("x-should-retry")]).toEqual([429, "false"])
      expect(Number(headers.get("retry-after"))).toBeGreaterThan(3500)
      expect(Number(headers.get("retry-after"))).toBeLessThanOrEqual(3600)
    }
  })

  it("ends a cut stream with an error event and no finish", async () => {
    const { post } = await startWith(Step.cut({ after: "half an ans" }))
    const text = await (await post(path, streamed)).text()
    expect(text).toContain("half an ans")
    expect(eventsIn(text).some((event) => "error" in event)).toBe(true)
    expect(text).not.toMatch(/"finish_reason":"|\[DONE\]|message_stop|message_delta|response\.completed/)
  })

  it("does not pass a provider's 401 off as its own, nor repeat the key", async () => {
    const { post, provider } = await startWith(Step.fail("auth", { echoKey: true }))
    const response = await post(path, streamed)
    const text = await response.text()
    expect(response.status).toBe(502)
    expect(text).toContain("not authorised")
    expect(text).not.toContain(provider.key)
  })

  it.each([
    ["waiting for the first token", Step.stall({ keepAliveMs: 20 }), true],
    ["streaming", Step.stall({ after: "Hel" }), true],
    ["waiting for a whole reply", Step.stall(), false]
  ])("stops the upstream call when the client leaves while %s", async (_, step, stream) => {
    const [primary, backup] = [await fake(step), await fake()]
    const { post, log } = await startGateway({ config: chainOf(primary.entry(), backup.entry()) })
    const leave = new AbortController()
    const reply = post(path, { ...smallest[path], stream }, { signal: leave.signal }).then((response) =>
      response.text()
    )
    await vi.waitFor(() => expect(primary.count).toBe(1), 10_000)
    leave.abort()
    await expect(reply).rejects.toThrow(/abort/i)
    await vi.waitFor(
      () => expect([primary.requests[0]?.closed, log()]).toEqual([true, expect.stringContaining("status=499")]),
      10_000
    )
    expect([primary.count, backup.count]).toEqual([1, 0])
  })
})

it("makes each official stream helper throw on a late failure", async () => {
  const { openai, anthropic } = await startWith(Step.cut({ after: "half" }))
  await expect(openai.chat.completions.stream(hello).finalChatCompletion()).rejects.toThrow(/cut short/)
  await expect(openai.responses.stream(smallest.responses).finalResponse()).rejects.toThrow(/cut short/)
  await expect(anthropic.messages.stream(smallest.messages).finalMessage()).rejects.toThrow(/cut short/)
})

it("keeps the official clients from retrying a chain that is down", async () => {
  const provider = await fake(Step.fail("transient"))
  const { openai } = await startGateway({ config: { ...chainOf(provider.entry()), agent: { api_max_retries: 1 } } })
  await expect(openai.chat.completions.create(hello)).rejects.toMatchObject({
    status: 503,
    code: "upstream_unavailable"
  })
  expect(provider.count).toBe(1)
})

it("answers 429 when the primary is down and the backup has stated a reset", async () => {
  const [primary, backup] = [await fake(Step.fail("auth")), await fake(limited)]
  const { post } = await startGateway({ config: chainOf(primary.entry(), backup.entry()) })
  for (const call of ["first", "benched"]) {
    const response = await post("chat/completions", hello)
    expect([response.status, response.headers.has("retry-after")], call).toEqual([429, true])
  }
})

it("starts nothing new when the client leaves during a wait", async () => {
  const { post, provider, events, log } = await startWith([Step.fail("rate_limit", { retryAfter: 30 }), "Too late"])
  const leave = new AbortController()
  const reply = post("chat/completions", hello, { signal: leave.signal })
  await vi.waitFor(() => expect(events.map(({ _tag }) => _tag)).toContain("Waiting"), 10_000)
  leave.abort()
  await expect(reply).rejects.toThrow(/abort/i)
  await vi.waitFor(() => expect(log()).toContain("error=client_left"), 10_000)
  expect(provider.count).toBe(1)
})

describe("a context overflow", () => {
  it("keeps Anthropic's wording", async () => {
    const message = "prompt is too long: 250000 tokens > 200000 maximum"
    const { post } = await startWith(Step.fail("context_overflow", { message }), "anthropic_messages")
    const response = await post("messages", smallest.messages)
    expect(response.status).toBe(400)
    expect(await response.json()).toMatchObject({ type: "error", error: { type: "invalid_request_error", message } })
  })

  it("is put in the words that each client knows", async () => {
    const { post } = await startWith(Step.fail("context_overflow"), "gemini_native")
    expect(await (await post("messages", smallest.messages)).text()).toContain("prompt is too long")
    expect(await (await post("responses", smallest.responses)).json()).toMatchObject({
      error: { code: "context_length_exceeded" }
    })
  })
})

it.each([
  ["length", "length", "max_tokens", "max_output_tokens"],
  ["content_filter", "content_filter", "refusal", "content_filter"]
] as const)("reports a %s finish in each client's terms", async (finish, chat, messages, responses) => {
  const { openai, anthropic } = await startWith(Step.answer({ text: "So", finish }), "gemini_native")
  expect((await openai.chat.completions.create(hello)).choices[0]?.finish_reason).toBe(chat)
  expect((await anthropic.messages.stream(smallest.messages).finalMessage()).stop_reason).toBe(messages)
  expect(await openai.responses.stream(smallest.responses).finalResponse()).toMatchObject({
    status: "incomplete",
    incomplete_details: { reason: responses }
  })
})

it("counts cached tokens as each client expects", async () => {
  const usage = { input: 100, cacheRead: 60, cacheWrite: 10, output: 7 }
  const { openai, anthropic } = await startWith(Step.answer({ text: "Hi", usage }), "anthropic_messages")
  const chat = await openai.chat.completions
    .stream({ ...hello, stream_options: { include_usage: true } })
    .finalChatCompletion()
  expect(chat.usage).toMatchObject({
    prompt_tokens: 100,
    total_tokens: 107,
    prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 10 }
  })
  const message = await anthropic.messages.stream(smallest.messages).finalMessage()
  expect(message.usage).toMatchObject({ input_tokens: 30, cache_read_input_tokens: 60, output_tokens: 7 })
  const response = await openai.responses.create(smallest.responses)
  expect(response.usage).toMatchObject({
    input_tokens: 100,
    input_tokens_details: { cached_tokens: 60, cache_write_tokens: 10 }
  })
})
