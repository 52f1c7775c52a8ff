import { describe, expect, it, vi } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import { Step } from "locum/testing"
import { execFileSync, spawnSync } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { createServer, type RequestListener, type Server } from "node:http"
import { createServer as createSecureServer } from "node:https"
import { type AddressInfo, connect } from "node:net"
import { join } from "node:path"
import { rig, scratchHome, until } from "../support/rig.ts"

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

const saying =
  (content: string): RequestListener =>
  (_, response) =>
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }))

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

  it.effect("does not follow a redirect", () =>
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
