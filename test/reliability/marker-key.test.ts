import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Metric from "effect/Metric"
import * as Stream from "effect/Stream"
import * as Tracer from "effect/Tracer"
import { Locum, type LocumEvent } from "locum"
import { protocols } from "locum/testing"
import { once } from "node:events"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { inspect } from "node:util"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { Health } from "../../src/health/Health.ts"
import { HealthStore } from "../../src/health/HealthStore.ts"
import { fake, paths, scratchFolder, smallest, startGateway } from "../gateway/harness.ts"
import { type Bundle, bundle, startChild } from "../support/child.ts"
import { call, hear } from "../support/rig.ts"
import { echoes, leaksIn, markedKey } from "./echoes.ts"

const deeply = (value: unknown) =>
  inspect(value, { depth: 12, showHidden: true, maxStringLength: null, maxArrayLength: null })

const homeWith = (config: object) => {
  const home = scratchFolder()
  writeFileSync(join(home, "config.yaml"), JSON.stringify({ agent: { api_max_retries: 1 }, ...config }))
  return home
}

const healthIn = (home: string) => {
  const file = join(home, "locum-health.json")
  return existsSync(file) ? readFileSync(file, "utf8") : ""
}

/** Gathers all that is shown, and keeps what gives the key away. */
const makeWitness = () => {
  const leaks: Array<string> = []
  const redactedIn = new Set<string>()
  const see = (where: string, shown: string, when = "") => {
    leaks.push(
      ...leaksIn(shown)
        .map((leak) => `${where}, ${when}: ${leak}`)
        .slice(0, 1)
    )
    if (shown.includes("[redacted]")) redactedIn.add(where)
  }
  return { leaks, redactedIn, see }
}

/** Keeps no bench, so that every call reaches the provider. */
const layerForgetful = Layer.succeed(HealthStore, { current: Effect.sync(() => new Map()), modify: () => Effect.void })

const startCollector = async () => {
  const exports: Array<string> = []
  const server = createServer((request, response) => {
    void text(request).then((body) => response.end("{}", () => exports.push(body)))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close().closeAllConnections())
  return { exports, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }
}

describe.each(protocols)("a key that a provider says back in %s", { timeout: 120_000 }, (protocol) => {
  const key = markedKey()
  const start = async () => {
    const provider = await fake(undefined, { record: false })
    const model = { ...provider.entry(protocol), api_key: key }
    return { provider, home: homeWith({ model, fallback: { max_wait_seconds: 0 } }), ...makeWitness() }
  }

  it("is in nothing that the library gives, logs or measures", async () => {
    const { provider, home, see, leaks, redactedIn } = await start()
    const events: Array<LocumEvent> = []
    const logs: Array<string> = []
    const spans: Array<Tracer.NativeSpan> = []
    const tracer = Tracer.make({
      span: (options) => {
        const span = new Tracer.NativeSpan(options)
        spans.push(span)
        return span
      }
    })
    const logger = Logger.map(Logger.formatLogFmt, (line) => logs.push(line))

    await Effect.gen(function* () {
      const health = yield* Health
      yield* Effect.forkScoped(
        Stream.runForEach(Locum.events, (event) => Effect.sync(() => events.push(event))),
        { startImmediately: true }
      )
      for (const [name, step] of echoes) {
        provider.script(step(key))
        const sent = provider.count
        see("result", deeply(yield* Effect.exit(call)), name)
        see("stream", deeply(yield* hear), name)
        see("task", deeply(yield* Effect.exit(Effect.provide(call, Locum.task("title")))), name)
        // Clears nothing, but waits for the write.
        yield* health.reset(() => false)
        see("health", healthIn(home), name)
        see("events", deeply(events.splice(0)), name)
        see("logs", logs.splice(0).join("\n"), name)
        expect(spans).not.toEqual([])
        for (const { name: title, attributes, status, events: notes } of spans.splice(0)) {
          see("spans", deeply([title, attributes, status, notes]), name)
        }
        expect([name, provider.count]).toEqual([name, expect.toSatisfy((count: number) => count >= sent + 3)])
        yield* health.reset()
      }
      see("metrics", deeply(yield* Metric.snapshot))
    }).pipe(
      Effect.scoped,
      Effect.provide(Locum.layer({ home, env: {} })),
      Effect.provide(Logger.layer([logger])),
      Effect.withTracer(tracer),
      Effect.runPromise
    )

    expect(leaks).toEqual([])
    expect([...redactedIn]).toEqual(expect.arrayContaining(["result", "stream", "task", "events", "logs", "health"]))
  })

  it("is in nothing that the gateway replies, logs or exports", async () => {
    const { provider, home, see, leaks, redactedIn } = await start()
    const collector = await startCollector()
    const gateway = await startGateway({
      home,
      health: layerForgetful,
      env: { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" }
    })
    for (const [name, step] of echoes) {
      provider.script(step(key))
      const sent = provider.count
      const ask = async (path: (typeof paths)[number], stream: boolean) => {
        const reply = await gateway.post(path, { ...smallest[path], stream })
        see(path, deeply([...reply.headers]) + (await reply.text()), `${name}${stream ? ", streamed" : ""}`)
      }
      for (const path of paths) for (const stream of [false, true]) await ask(path, stream)
      expect([name, provider.count]).toEqual([name, expect.toSatisfy((count: number) => count >= sent + 6)])
    }
    see("metrics", await (await gateway.get("/metrics")).text())
    await gateway.close()
    see("log", gateway.log())
    see("OTLP", collector.exports.join("\n"))

    expect(leaks).toEqual([])
    expect([...redactedIn]).toEqual(expect.arrayContaining([...paths]))
    expect(gateway.log()).toContain("status=")
    expect(collector.exports.join()).toMatch(/Locum\.call[^]*locum_attempts_total|locum_attempts_total[^]*Locum\.call/)
  })
})

describe("a key that providers say back to the CLI", { timeout: 120_000 }, () => {
  let cli: Bundle
  beforeAll(async () => {
    cli = await bundle(new URL("../../src/cli/main.ts", import.meta.url))
  }, 60_000)
  afterAll(() => cli.remove())

  it("is in no output, and not in the health file", async () => {
    // One chain holds every echo in every protocol, with those that end a call left out, bar a closing refusal.
    const passing = echoes.filter(([name]) => !/context_overflow|content_policy|refusal/.test(name))
    const steps = [...passing, ...echoes.filter(([name]) => name === "a refusal")]
    const provider = await fake(
      ({ key = "" }) => steps[Number(/^sk-(\d+)/.exec(key)?.[1])]?.[1](key) ?? "An unknown key",
      { record: false, strict: false }
    )
    const [model, ...fallback_providers] = steps.flatMap((_, index) =>
      protocols.map((protocol) => ({
        ...provider.entry(protocol, `model-${index}-${protocol}`),
        api_key: markedKey(`${index}-${protocol}`)
      }))
    )
    const home = homeWith({ model, fallback_providers, fallback: { mid_stream: "buffer" } })
    const { see, leaks, redactedIn } = makeWitness()
    const run = async (...args: Array<string>) => {
      const child = startChild(cli, [...args, "--home", home], { env: {} })
      child.process.stdin.end()
      const [output, { stderr }] = await Promise.all([text(child.process.stdout), child.exited])
      see(args.join(" "), output + stderr)
    }

    await run("chat", "Hi", "--json")
    expect(provider.count).toBeGreaterThan(passing.length * 4)
    see("health", healthIn(home))
    await Promise.all([run("status"), run("status", "--json"), run("resolve", "--json")])
    await run("reset")
    await Promise.all([run("chat", "Hi"), run("doctor", "--live")])

    expect(leaks).toEqual([])
    expect([...redactedIn]).toEqual(expect.arrayContaining(["chat Hi --json", "chat Hi", "status --json", "health"]))
  })
})
