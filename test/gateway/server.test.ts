import { once } from "node:events"
import { readFileSync, statSync, writeFileSync } from "node:fs"
import { createServer, type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http"
import type { AddressInfo } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { Step } from "../../src/testing/index.ts"
import { chainOf, fake, hello, limited, scratchFolder, smallest, startGateway, startWith, TOKEN } from "./harness.ts"

/** For headers and timing that `fetch` does not allow. */
const begin = (url: string, headers: OutgoingHttpHeaders, method = "POST") => {
  const outgoing = request(`${url}/v1/chat/completions`, { method, headers: { "x-api-key": TOKEN, ...headers } })
  outgoing.on("error", () => {})
  onTestFinished(() => void outgoing.destroy())
  return { outgoing, response: new Promise<IncomingMessage>((resolve) => outgoing.once("response", resolve)) }
}

const statusWith = async (url: string, headers: OutgoingHttpHeaders) => {
  const { outgoing, response } = begin(url, headers)
  outgoing.end(JSON.stringify(hello))
  return (await response).resume().statusCode
}

const listening = async (server: ReturnType<typeof createServer>) => {
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close().closeAllConnections())
  return (server.address() as AddressInfo).port
}

describe("access", () => {
  it("binds to loopback, and turns strangers away before any upstream call", async () => {
    const { url, provider } = await startWith()
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/)
    const refused = [
      { "x-api-key": "" },
      { "x-api-key": TOKEN.slice(0, -1) },
      { "x-api-key": `${TOKEN.slice(0, -1)}x` },
      { origin: "https://page.example" },
      { origin: "null" },
      { origin: "http://localhost:1" },
      { host: "page.example" },
      { host: "localhost.page.example" }
    ]
    const statuses = await Promise.all(refused.map((headers) => statusWith(url, headers)))
    expect([statuses, provider.count]).toEqual([[401, 401, 401, 403, 403, 403, 403, 403], 0])
  })

  it("takes the token in either header, and never forwards it", async () => {
    const { url, provider } = await startWith()
    expect(await statusWith(url, { host: "LOCALHOST:4141" })).toBe(200)
    expect(await statusWith(url, { "x-api-key": "stale", authorization: `bearer ${TOKEN}` })).toBe(200)
    expect(JSON.stringify(provider.requests)).not.toContain(TOKEN)
  })

  it("answers to the names that it is given", async () => {
    const env = { LOCUM_GATEWAY_HOSTS: "LLM.example, other.example" }
    const { url } = await startGateway({ config: chainOf((await fake()).entry()), env })
    expect([await statusWith(url, { host: "llm.example:443" }), await statusWith(url, { host: "x.example" })]).toEqual([
      200, 403
    ])
  })

  it("needs the token on every path", async () => {
    const { url, get } = await startWith()
    const statuses = await Promise.all(
      ["/health", "/metrics", "/v1/models", "/"].map(async (path) => (await fetch(url + path)).status)
    )
    expect(statuses).toEqual([401, 401, 401, 401])
    expect(await (await get("/health")).json()).toEqual({ status: "ok" })
  })

  it("makes one private token for a home and keeps it", async () => {
    const home = scratchFolder()
    const start = () => startGateway({ home, env: { LOCUM_GATEWAY_KEY: " " } })
    const gateways = [...(await Promise.all([start(), start()])), await start()]
    const path = join(home, "gateway-token")
    expect(gateways.filter(({ token }) => token.type === "file" && token.created)).toHaveLength(1)
    expect(statSync(path).mode & 0o777).toBe(0o600)
    const authorization = `Bearer ${readFileSync(path, "utf8").trim()}`
    for (const { get, token } of gateways) {
      expect(token).toMatchObject({ path })
      expect([(await get("/metrics", { authorization })).status, (await get("/metrics")).status]).toEqual([200, 401])
    }
  })

  it.each([
    [{ LOCUM_GATEWAY_KEY: undefined }, /needs a token/],
    [{ LOCUM_GATEWAY_KEY: "two words" }, /LOCUM_GATEWAY_KEY must be visible ASCII/],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: "not an address" }, /^OTEL_EXPORTER_OTLP_ENDPOINT has a value/],
    [{ LOCUM_GATEWAY_MAX_BODY_MB: "lots" }, /LOCUM_GATEWAY_MAX_BODY_MB must be a number/]
  ])("does not start with %o", async (env, message) => {
    await expect(startGateway({ config: chainOf((await fake()).entry()), env })).rejects.toThrow(message)
  })

  it("says so when the port is taken", async () => {
    const provider = await fake()
    await expect(startGateway({ config: chainOf(provider.entry()) }, { port: provider.port })).rejects.toThrow(/in use/)
  })

  it("never calls itself", async () => {
    const [home, backup] = [scratchFolder(), await fake("Hello")]
    const { url, openai } = await startGateway({ home })
    const itself = { ...backup.entry(), base_url: `${url.replace("127.0.0.1", "localhost")}/v1`, api_key: TOKEN }
    writeFileSync(join(home, "config.yaml"), JSON.stringify(chainOf(itself, backup.entry())))
    await vi.waitFor(async () => {
      const reply = await openai.chat.completions.create(hello)
      expect(reply).toMatchObject({ locum: { attempts: [{ outcome: "skipped" }, { outcome: "ok" }] } })
    }, 10_000)
  })
})

describe("limits", () => {
  it("refuses a declared length past 64 MB before the body is sent", async () => {
    const { outgoing, response } = begin((await startWith()).url, { "content-length": 64 * 1024 * 1024 + 1 })
    outgoing.flushHeaders()
    expect((await response).statusCode).toBe(413)
    expect(await text(await response)).toContain("64 MB")
  })

  it("asks for the body of a client that waits to be asked", async () => {
    const { outgoing, response } = begin((await startWith()).url, { expect: "100-continue" })
    outgoing.on("continue", () => outgoing.end(JSON.stringify(hello))).flushHeaders()
    expect((await response).statusCode).toBe(200)
  })

  it("refuses an undeclared length once it passes the configured limit", async () => {
    const provider = await fake()
    const { url } = await startGateway({
      config: chainOf(provider.entry()),
      env: { LOCUM_GATEWAY_MAX_BODY_MB: "0.01" }
    })
    const { outgoing, response } = begin(url, {})
    outgoing.write(" ".repeat(20_000))
    expect([(await response).statusCode, provider.count]).toEqual([413, 0])
  })

  it("answers a WebSocket upgrade with 426", async () => {
    const { outgoing, response } = begin(
      (await startWith()).url,
      { connection: "Upgrade", upgrade: "websocket" },
      "GET"
    )
    outgoing.end()
    expect((await response).statusCode).toBe(426)
  })

  describe("a client that offers to upgrade to HTTP/2", () => {
    const offer = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "" }
    const body = JSON.stringify({ ...hello, stream: true })

    it("gets a long stream whole", async () => {
      const { url } = await startWith(Step.answer({ text: Array(4).fill("x".repeat(100_000)), paceMs: 1 }))
      const { outgoing, response } = begin(url, offer)
      outgoing.write(body)
      outgoing.end()
      expect(await text(await response)).toMatch(/data: \[DONE\]\n\n$/)
    })

    it("stops the upstream call by leaving", async () => {
      const { url, provider } = await startWith(Step.stall())
      const { outgoing } = begin(url, offer)
      outgoing.end(body)
      await vi.waitFor(() => expect(provider.count).toBe(1), 10_000)
      outgoing.destroy()
      await vi.waitFor(() => expect(provider.requests[0]?.closed).toBe(true), 10_000)
    })
  })

  it("explains a wrong path, method or encoding", async () => {
    const { get, post } = await startWith()
    expect((await post("embeddings", {})).status).toBe(404)
    expect((await get("/v1/messages")).headers.get("allow")).toBe("POST")
    expect((await post("responses", "…", { headers: { "content-encoding": "zstd" } })).status).toBe(415)
  })

  it("stops reading the provider while the client does not read", async () => {
    const frame = `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: "x".repeat(64 * 1024) } }] })}\n\n`
    const frames = 1000
    let written = 0
    const port = await listening(
      createServer(async (_, response) => {
        response.writeHead(200, { "content-type": "text/event-stream" })
        for (; written < frames; written++) if (!response.write(frame)) await once(response, "drain")
        response.end('data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n')
      })
    )
    const { url } = await startGateway({
      config: chainOf({ ...(await fake()).entry(), base_url: `http://127.0.0.1:${port}/v1` })
    })
    const { outgoing, response } = begin(url, {})
    outgoing.end(JSON.stringify({ ...hello, stream: true }))
    const reply = await response
    for (let before = -1; before !== written; await sleep(200)) before = written
    expect(written).toBeLessThan(frames / 2)
    expect((await text(reply)).endsWith("data: [DONE]\n\n")).toBe(true)
    expect(written).toBe(frames)
  })
})

describe("closing", () => {
  it("lets calls in flight finish, and takes no new ones", async () => {
    const { post, close, url } = await startWith(Step.answer({ text: ["One ", "two ", "three"], paceMs: 60 }))
    const response = await post("chat/completions", { ...hello, stream: true })
    const closed = close()
    expect(await response.text()).toMatch(/three[^]*\[DONE\]/)
    await closed
    await expect(fetch(`${url}/health`)).rejects.toThrow("fetch failed")
  })

  it("ends what outlasts the bound with an error", async () => {
    const provider = await fake(Step.stall({ after: "Hel" }))
    const { post, close } = await startGateway({
      config: chainOf(provider.entry()),
      env: { LOCUM_GATEWAY_DRAIN_SECONDS: "0.1" }
    })
    const stream = await post("messages", { ...smallest.messages, stream: true })
    const whole = post("chat/completions", hello)
    await vi.waitFor(() => expect(provider.count).toBe(2), 10_000)
    await close()
    expect(await stream.text()).toMatch(/Hel[^]*event: error/)
    const { status, headers } = await whole
    expect([status, headers.get("x-should-retry")]).toEqual([503, "true"])
  })
})

describe("model names", () => {
  const start = async () => {
    const [a, b, titles] = [await fake("from a"), await fake("from b"), await fake("a title")]
    const endpoint = ({ url, key }: typeof a) => ({ base_url: `${url}/v1`, api_key: key })
    const config = {
      model: { provider: "a", default: "large" },
      fallback_providers: [{ provider: "b", model: "qwen3:8b" }],
      providers: { a: endpoint(a), b: endpoint(b) },
      auxiliary: { title_generation: { ...endpoint(titles), model: "small" } }
    }
    return startGateway({ config, env: { OPENROUTER_API_KEY: "a-key-that-no-route-declares" } })
  }

  it.each([
    ["gpt-5", "from a"],
    ["llama3:70b", "from a"],
    ["b:qwen3:8b", "from b"],
    ["B:qwen3:8b", "from b"],
    ["task:title_generation", "a title"],
    ["task:other", "from a"]
  ])("sends %s to the chain that it names", async (model, content) => {
    const { openai } = await start()
    expect((await openai.chat.completions.create({ ...hello, model })).choices[0]?.message.content).toBe(content)
  })

  it.each(["b:other", "task:"])("refuses the undeclared %s", async (model) => {
    const { openai } = await start()
    await expect(openai.chat.completions.create({ ...hello, model })).rejects.toMatchObject({
      status: 404,
      param: "model"
    })
  })

  it("knows a built-in provider's prefix", async () => {
    const { openai, anthropic } = await start()
    const model = "openrouter:some/model"
    await expect(openai.models.retrieve(model)).rejects.toMatchObject({ status: 404 })
    await expect(anthropic.messages.countTokens({ ...hello, model })).rejects.toMatchObject({ status: 404 })
  })

  it("lists them for both official clients", async () => {
    const { openai, anthropic } = await start()
    const names = ["main", "a:large", "b:qwen3:8b", "task:title_generation"]
    expect((await openai.models.list()).data).toEqual(
      expect.arrayContaining(names.map((id) => expect.objectContaining({ id, object: "model" })))
    )
    expect((await anthropic.models.list()).data).toEqual(
      expect.arrayContaining(names.map((id) => expect.objectContaining({ id, type: "model" })))
    )
    expect((await anthropic.models.retrieve("b:qwen3:8b")).id).toBe("b:qwen3:8b")
  })
})

it("estimates tokens without calling a provider", async () => {
  const { anthropic, provider } = await startWith()
  const messages = [{ role: "user" as const, content: "word ".repeat(1000) }]
  const { input_tokens } = await anthropic.messages.countTokens({ model: "any", messages })
  expect(input_tokens).toBeGreaterThan(500)
  expect(input_tokens).toBeLessThan(2500)
  expect(provider.count).toBe(0)
})

it("takes up an edited config, and keeps the last good one when an edit is broken", async () => {
  const [home, before, after] = [scratchFolder(), await fake("before"), await fake("after")]
  const save = (config: string) => writeFileSync(join(home, "config.yaml"), config)
  save(JSON.stringify(chainOf(before.entry())))
  const { openai, events } = await startGateway({ home })
  const answer = async () => (await openai.chat.completions.create(hello)).choices[0]?.message.content
  expect(await answer()).toBe("before")
  save(JSON.stringify(chainOf(after.entry())))
  expect(await answer()).toBe("after")
  save("model:\n  provider: [custom\n default: x\n")
  expect(await answer()).toBe("after")
  expect(events).toContainEqual(
    expect.objectContaining({ _tag: "Warning", message: expect.stringMatching(/config\.yaml/) })
  )
})

describe("telemetry", () => {
  const PROMPT = "a private question"
  const call = async (env?: Record<string, string>) => {
    const primary = await fake(
      Step.fail("rate_limit", { retryAfter: 3600, echoKey: true, message: `Too many requests per minute: ${PROMPT}` })
    )
    const backup = await fake(Step.answer({ text: "Hello", usage: { input: 11, output: 3 } }))
    const gateway = await startGateway({ config: chainOf(primary.entry(), backup.entry(undefined, "measured")), env })
    await gateway.post(`chat/completions?key=${TOKEN}`, { messages: [{ role: "user", content: PROMPT }] })
    return { ...gateway, secrets: new RegExp([PROMPT, TOKEN, primary.key, backup.key].join("|")) }
  }

  it("logs one line a call, with no prompt or key", async () => {
    const { close, log, secrets } = await call()
    await close()
    expect(log()).toMatch(
      /^time=\S+ method=POST path=\/v1\/chat\/completions status=200 provider=custom model=measured finish=stop input_tokens=11 output_tokens=3 attempts=custom:rate_limit,custom:ok ms=\d+\n$/
    )
    expect(log()).not.toMatch(secrets)
  })

  it("keeps a failed call's log line to one line of plain text", async () => {
    const { post, close, log } = await startWith(limited)
    await post("chat/completions?key=private", hello)
    await post("a=b", {})
    await close()
    expect(log()).toMatch(/^.* status=429 error=rate_limit_exceeded .*\n.* path="\/v1\/a=b" status=404 .*\n$/)
    expect(log()).not.toContain("private")
  })

  it("serves Prometheus metrics by route and kind", async () => {
    const { get, secrets } = await call()
    const metrics = await (await get("/metrics")).text()
    expect(metrics).toMatch(/^locum_attempts_total\{.*model="measured".*outcome="ok".*\} \d+$/m)
    expect(metrics).toMatch(/^locum_attempts_total\{.*outcome="rate_limit".*\} \d+$/m)
    expect(metrics).not.toMatch(secrets)
  })

  it.each(["http/json", ""])(
    "exports spans and metrics when an OTLP endpoint is set, protocol %j",
    async (protocol) => {
      const received = new Map<string | undefined, string>()
      const port = await listening(
        createServer(async (incoming, response) => {
          received.set(incoming.url, (received.get(incoming.url) ?? "") + (await text(incoming)))
          response.end()
        })
      )
      const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}`, OTEL_EXPORTER_OTLP_PROTOCOL: protocol }
      const { close, secrets } = await call(env)
      await close()
      expect(received.get("/v1/traces")).toMatch(/gen_ai\.request\.model[^]*measured/)
      expect(received.get("/v1/metrics")).toContain("locum_attempts_total")
      expect([...received.values()].join()).not.toMatch(secrets)
    }
  )
})
