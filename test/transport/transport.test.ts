import { describe, expect, it, vi } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import * as Layer from "effect/Layer"
import { Locum } from "locum"
import { Step } from "locum/testing"
import { execFileSync, spawnSync } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { createServer, type RequestListener, type Server } from "node:http"
import { createServer as createSecureServer } from "node:https"
import { type AddressInfo, connect } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { brotliCompressSync, gzipSync } from "node:zlib"
import { ask, call, rig, scratchHome, until } from "../support/rig.ts"

const listening = (server: Server) =>
  Effect.acquireRelease(
    Effect.promise(async () => {
      await once(server.listen(0, "127.0.0.1"), "listening")
      return `127.0.0.1:${(server.address() as AddressInfo).port}`
    }),
    () => Effect.sync(() => server.close().closeAllConnections())
  )

const withEnv = (variables: Record<string, string>) =>
  Effect.acquireRelease(
    Effect.sync(() => Object.entries(variables).forEach(([name, value]) => vi.stubEnv(name, value))),
    () => Effect.sync(vi.unstubAllEnvs)
  )

const whole = (content: string) => JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] })
const streamed = (content: string) =>
  `data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason: "stop" }] })}\n\ndata: [DONE]\n\n`

/** The endpoint settings of a server that lasts as long as the scope. */
const serving = (listener: RequestListener) =>
  Effect.map(listening(createServer(listener)), (host) => ({ base_url: `http://${host}/v1` }))

const saying =
  (content: string): RequestListener =>
  (_, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end(whole(content))

describe.each([
  ["Locum's own transport", {}],
  ["the application's HttpClient", { httpClient: FetchHttpClient.layer }]
])("%s", (_, options) => {
  it.effect("fails over, streamed or not, and adds no tracing header", () =>
    Effect.gen(function* () {
      const { ask, hear, a, b } = yield* rig({ b: Step.answer({ text: ["é", "😀"], paceMs: 2 }) }, options)
      yield* a.stop
      expect([yield* ask, (yield* hear).text]).toEqual(["é😀", "é😀"])
      expect(Object.keys(b.requests[0]?.headers ?? {})).not.toContain("traceparent")
      expect(b.requests[0]?.headers["user-agent"]).toMatch(/^locum\//)
    })
  )

  it.effect("follows a redirect within the origin, but not in circles", () =>
    Effect.gen(function* () {
      const moved = Step.raw({ status: 308, headers: { location: "/v2/chat/completions" } })
      const { ask, a } = yield* rig({ a: [moved, "from a", moved] }, options)
      expect([yield* ask, a.requests[1]?.path, a.requests[1]?.key]).toEqual([
        "from a",
        "/v2/chat/completions",
        "key-of-a"
      ])
      expect([yield* ask, a.count]).toEqual(["from b", 6])
    })
  )

  it.effect.each([
    ["gzip", gzipSync],
    ["br", brotliCompressSync]
  ] as const)("reads a reply in %s", ([encoding, pack]) =>
    Effect.gen(function* () {
      const bodies = [whole("packed"), streamed("packed")]
      const a = yield* serving((_, response) =>
        response.writeHead(200, { "content-encoding": encoding }).end(pack(bodies.shift() ?? ""))
      )
      const { ask, hear } = yield* rig({}, { ...options, a })
      expect([yield* ask, (yield* hear).text]).toEqual(["packed", "packed"])
    })
  )

  it.effect("does not follow a redirect to another origin", () =>
    Effect.gen(function* () {
      const { ask, a, c } = yield* rig({}, { ...options, a: { api_mode: "anthropic_messages" } })
      a.script(Step.raw({ status: 307, headers: { location: `${c.url}/v1/messages` } }))
      expect([yield* ask, c.count]).toEqual(["from b", 0])
    })
  )

  it.effect("reports a reset socket as a cut, not as an end", () =>
    Effect.gen(function* () {
      const { hear } = yield* rig({ a: Step.cut({ after: "Hal", by: "reset", paceMs: 30 }) }, options)
      expect((yield* hear).error).toMatchObject({ _tag: "PartialOutputError", attempts: [{ cause: "connection" }] })
    })
  )

  it.live("closes the connection of an attempt that timed out", () =>
    Effect.gen(function* () {
      const limits = { a: { first_output_timeout_seconds: 0.2 }, live: true }
      const { hear, a } = yield* rig({ a: Step.stall({ keepAliveMs: 20 }) }, { ...options, ...limits })
      expect((yield* hear).text).toBe("from b")
      yield* until(() => a.requests.every(({ closed }) => closed))
    })
  )
})

it.effect("reuses one connection, after a stream that ends late too", () =>
  Effect.gen(function* () {
    let connections = 0
    let finished = 0
    const server = createServer((request, response) => {
      request.resume()
      response.writeHead(200, { "content-type": "text/event-stream" })
      response.write('data: {"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n')
      setTimeout(() => response.end(() => setTimeout(() => finished++, 30)), 10)
    }).on("connection", () => connections++)
    const { hear } = yield* rig({}, { a: { base_url: `http://${yield* listening(server)}/v1` } })
    for (let call = 1; call <= 3; call++)
      yield* Effect.andThen(
        hear,
        until(() => finished === call)
      )
    expect(connections).toBe(1)
  })
)

it.effect("reuses one connection for calls that follow each other at once", () =>
  Effect.gen(function* () {
    let connections = 0
    const server = createServer(async (request, response) => {
      response.end((await text(request)).includes('"stream":true') ? streamed("Hi") : whole("Hi"))
    }).on("connection", () => connections++)
    const { ask, hear } = yield* rig({}, { a: { base_url: `http://${yield* listening(server)}/v1` } })
    yield* Effect.all([ask, ask, hear, hear, ask])
    expect(connections).toBe(1)
  })
)

it.effect("a compressed reply ends with its data, whatever follows", () =>
  Effect.gen(function* () {
    const a = yield* serving((_, response) =>
      response
        .writeHead(200, { "content-encoding": "gzip" })
        .write(Buffer.concat([gzipSync(whole("Hi")), Buffer.alloc(4)]))
    )
    expect(yield* (yield* rig({}, { a })).ask).toBe("Hi")
  })
)

it.effect("a kept connection that the server has closed costs no attempt", () =>
  Effect.gen(function* () {
    const used = new WeakSet<object>()
    const a = yield* serving((request, response) => {
      if (used.has(request.socket)) return void request.socket.destroy()
      used.add(request.socket)
      saying("from a")(request, response)
    })
    const { within } = yield* rig({}, { a })
    yield* within(Effect.all([call, call, call], { concurrency: 3 }))
    expect(Locum.answeredBy(yield* within(call))?.attempts).toMatchObject([{ provider: "a", outcome: "ok" }])
  })
)

it.effect("a call that outlives its layer is not cut", () =>
  Effect.gen(function* () {
    const held: Array<() => void> = []
    const a = yield* serving((request, response) => held.push(() => saying("from a")(request, response)))
    const fiber = yield* Effect.scoped(
      Effect.gen(function* () {
        const { within } = yield* rig({}, { a, config: { agent: { api_max_retries: 1 } } })
        return yield* Effect.tap(
          Effect.forkDetach(within(ask)),
          until(() => held.length > 0)
        )
      })
    )
    held[0]?.()
    expect(yield* Fiber.join(fiber)).toBe("from a")
  })
)

it.effect.each([
  ["a stream called JSON", "application/json", streamed("Hi")],
  ["JSON called a stream", "text/event-stream", `\n${whole("Hi")}`],
  ["JSON called text", "text/plain", whole("Hi")]
] as const)("a request for a stream takes %s", ([, type, body]) =>
  Effect.gen(function* () {
    const { hear } = yield* rig({ a: Step.raw({ status: 200, headers: { "content-type": type }, body }) })
    expect((yield* hear).text).toBe("Hi")
  })
)

it.effect("gives up on a stream that has no end", () =>
  Effect.gen(function* () {
    const comment = `:${"x".repeat(2 ** 20)}\n`
    const a = yield* serving((_, response) => {
      const pour = () => response.write(comment)
      response.writeHead(200).on("drain", pour)
      pour()
    })
    const { hear, events } = yield* rig({}, { a, config: { agent: { api_max_retries: 1 } } })
    expect((yield* hear).text).toBe("from b")
    expect(events).toMatchObject([{ reason: "the reply is over the limit of 256 MiB" }])
  })
)

it.effect("classifies the reply that an HttpClient with filterStatusOk fails with", () =>
  Effect.gen(function* () {
    const picky = Layer.effect(HttpClient.HttpClient, Effect.map(HttpClient.HttpClient, HttpClient.filterStatusOk))
    const httpClient = Layer.provide(picky, FetchHttpClient.layer)
    const { ask, events } = yield* rig({ a: Step.fail("capacity") }, { httpClient })
    expect([yield* ask, events]).toMatchObject(["from b", [{ kind: "capacity" }]])
  })
)

it.effect.each([
  ["http", "http", "the proxy refused the connection (407)"],
  ["https", "http", "the proxy refused the connection (407)"],
  ["https", "socks5", "HTTPS_PROXY or ALL_PROXY is not an http:// or https:// URL"]
] as const)("a proxy's fault is not the key's: %s through %s", ([scheme, proxyScheme, detail]) =>
  Effect.gen(function* () {
    const server = createServer((_, response) => response.writeHead(407).end())
    const host = yield* listening(server.on("connect", (_, client) => client.end("HTTP/1.1 407 Who?\r\n\r\n")))
    const { within, b } = yield* rig({}, { a: { base_url: `${scheme}://${host}/v1` } })
    yield* withEnv({ [`${scheme}_proxy`]: `${proxyScheme}://${host}`, no_proxy: `127.0.0.1:${b.port}` })
    expect(Locum.answeredBy(yield* within(call))?.attempts[0]).toMatchObject({ cause: "connection", detail })
  })
)

it.effect("stops reading an error body that has no end", () =>
  Effect.gen(function* () {
    const server = createServer((_, response) => {
      const pour = () => response.write("x".repeat(65_536))
      response.writeHead(402).on("drain", pour)
      pour()
    })
    const { ask } = yield* rig({}, { a: { base_url: `http://${yield* listening(server)}/v1` } })
    expect(yield* ask).toBe("from b")
  })
)

it.effect("goes through HTTP_PROXY, except for hosts in NO_PROXY", () =>
  Effect.gen(function* () {
    const proxy = yield* listening(createServer(saying("from the proxy")))
    const [through, around] = [yield* rig({}), yield* rig({})]
    yield* withEnv({ http_proxy: `http://${proxy}`, no_proxy: `127.0.0.1:${around.a.port}` })
    expect([yield* through.ask, yield* around.ask]).toEqual(["from the proxy", "from a"])
  })
)

describe.skipIf(spawnSync("openssl", ["version"]).status !== 0)("over TLS", () => {
  const secureServer = Effect.gen(function* () {
    const folder = yield* scratchHome()
    const [key, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")] as const
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", certificate], { stdio: "ignore" })
    const server = createSecureServer({ key: readFileSync(key), cert: readFileSync(certificate) }, saying("in private"))
    return { base_url: `https://${yield* listening(server)}/v1`, certificate }
  })

  it.effect("refuses an unknown certificate unless the config trusts it", () =>
    Effect.gen(function* () {
      const { base_url, certificate } = yield* secureServer
      const answers = yield* Effect.forEach([{}, { ssl_ca_cert: certificate }, { ssl_verify: false }], (trust) =>
        Effect.flatMap(rig({}, { a: { base_url, ...trust } }), ({ ask }) => ask)
      )
      expect(answers).toEqual(["from b", "in private", "in private"])
    })
  )

  it.effect("tunnels through HTTPS_PROXY, which sees no key", () =>
    Effect.gen(function* () {
      const { base_url, certificate } = yield* secureServer
      const seen: Array<string> = []
      const proxy = createServer().on("connect", ({ url, headers }, client) => {
        seen.push(JSON.stringify(headers))
        const upstream = connect(Number(url?.split(":")[1]), "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"))
        client
          .on("error", () => upstream.destroy())
          .pipe(upstream.on("error", () => client.destroy()))
          .pipe(client)
      })
      yield* withEnv({ https_proxy: `http://${yield* listening(proxy)}`, no_proxy: "", NO_PROXY: "" })
      const { ask } = yield* rig({}, { a: { base_url, ssl_ca_cert: certificate } })
      expect([yield* ask, yield* ask]).toEqual(["in private", "in private"])
      expect(seen).toEqual([expect.not.stringContaining("key-of-a")])
    })
  )
})
