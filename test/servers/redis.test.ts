import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Locum } from "locum"
import { makeFake, Step } from "locum/testing"
import { createClient } from "redis"
import { processOn, storeContract } from "../health/store-contract.ts"
import { scratchHome, until } from "../support/rig.ts"
import { cli, freePort, program } from "./programs.ts"

const TOKEN = "token-of-the-test-gateways"

const redisOn = Effect.fnUntraced(function* (port: number) {
  const server = yield* program("redis-server", ["--bind", "127.0.0.1", "--port", String(port), "--save", ""])
  yield* until(() => server.output().includes("Ready to accept connections"))
  return { ...server, port, url: `redis://127.0.0.1:${port}` }
})
const redis = Effect.flatMap(freePort, redisOn)

const info = (url: string, field: string) =>
  Effect.promise(async () => {
    const client = await createClient({ url }).connect()
    const value = (await client.info()).match(new RegExp(`^${field}:(\\d+)`, "m"))?.[1]
    client.destroy()
    return Number(value)
  })

describe("the Redis store", () => {
  storeContract(Effect.map(redis, ({ url }) => Locum.redis({ url })))

  it.live("starts without Redis, and shares what it learnt once Redis is up", () =>
    Effect.gen(function* () {
      const port = yield* freePort
      const store = Locum.redis({ url: `redis://127.0.0.1:${port}` })
      const [one, two] = [yield* processOn(store), yield* processOn(store)]
      yield* Effect.all([one.bench("x"), one.sees("x")])
      yield* redisOn(port)
      yield* Effect.race(two.sees("x"), Effect.forever(Effect.delay(one.health.sync, 50)))
      expect(one.problems).toHaveLength(1)
    })
  )

  it.live("gives a Redis that restarts empty its benches back", () =>
    Effect.gen(function* () {
      const { url, port, kill } = yield* redis
      const store = Locum.redis({ url })
      const [one, two] = [yield* processOn(store), yield* processOn(store)]
      yield* Effect.all([one.bench("x"), two.sees("x"), kill, redisOn(port)])
      yield* Effect.all([(yield* processOn(store)).sees("x"), one.sees("x"), two.sees("x")])
    })
  )

  it.live("gives a trial without a frozen Redis's consent", () =>
    Effect.gen(function* () {
      const { url, child } = yield* redis
      const { bench, sees, health } = yield* processOn(Locum.redis({ url }))
      child.kill("SIGSTOP")
      yield* Effect.all([bench("x"), sees("x")])
      expect(yield* health.claimTrial([...health.benches().values()])).toBeDefined()
    })
  )
})

/** Three gateways with a home each, so that Redis is all they share. */
const threeGateways = Effect.gen(function* () {
  const server = yield* redis
  const [a, b] = [yield* makeFake("from a"), yield* makeFake("from b", { record: false })]
  const config = { model: a.entry(), fallback_providers: [b.entry()], state: { redis_url: server.url } }
  const gateway = Effect.gen(function* () {
    const home = yield* scratchHome({ "config.yaml": JSON.stringify(config) })
    const args = [cli, "serve", "--home", home, "--port", "0"]
    const { output } = yield* program(process.execPath, args, { LOCUM_GATEWAY_KEY: TOKEN })
    const address = () => output().match(/(http:\/\/127\.0\.0\.1:\d+)\s/)?.[1]
    yield* until(() => address() !== undefined)
    const url = `${address()}/v1/chat/completions`
    return Effect.promise(async (): Promise<string> => {
      const body = JSON.stringify({ model: "any", messages: [{ role: "user", content: "Hi" }] })
      const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" }
      const text = await (await fetch(url, { method: "POST", headers, body })).text()
      return JSON.parse(text).choices?.[0].message.content ?? text
    })
  })
  const gateways = yield* Effect.all([gateway, gateway, gateway], { concurrency: 3 })
  return { server, a, gateways, askAll: Effect.all(gateways, { concurrency: 3 }) }
})

describe("three gateways on one Redis", () => {
  it.live("make no round trip for a healthy call", () =>
    Effect.gen(function* () {
      const { server, askAll } = yield* threeGateways
      const commands = info(server.url, "total_commands_processed")
      const [first, second] = [yield* commands, yield* commands]
      yield* Effect.replicateEffect(askAll, 20)
      expect((yield* commands) - second).toBe(second - first)
    })
  )

  it.live("obey within 250 ms a bench that one has learnt, and give a recovering primary one trial", () =>
    Effect.gen(function* () {
      const { a, gateways, askAll } = yield* threeGateways
      yield* askAll
      a.script([Step.fail("rate_limit", { retryAfter: 2 }), Step.answer({ text: "from a", delayMs: 800 })])
      const before = a.count
      yield* gateways[0]
      yield* Effect.sleep(250)
      expect([yield* askAll, a.count - before]).toEqual([["from b", "from b", "from b"], 1])

      yield* Effect.sleep(2000)
      const answers = (yield* Effect.replicateEffect(askAll, 5, { concurrency: 5 })).flat()
      expect([answers.filter((text) => text === "from a").length, a.count - before]).toEqual([1, 2])
      yield* Effect.sleep(250)
      expect(yield* askAll).toEqual(["from a", "from a", "from a"])
    })
  )

  it.live("fail no call when Redis is killed under load, and share again when it is back", () =>
    Effect.gen(function* () {
      const { server, a, gateways, askAll } = yield* threeGateways
      a.script((_, index) => (index % 20 === 0 ? Step.fail("rate_limit", { retryAfter: 0 }) : "from a"))
      const load = Effect.replicateEffect(askAll, 300, { concurrency: 10 })
      const crash = Effect.andThen(
        until(() => a.count > 50),
        server.kill
      )
      const [answers] = yield* Effect.all([load, crash], { concurrency: 2 })
      expect(new Set(answers.flat())).toEqual(new Set(["from a", "from b"]))

      a.script("from a")
      yield* redisOn(server.port)
      yield* until(() => Effect.map(info(server.url, "pubsub_clients"), (clients) => clients === 3))
      // Each gateway writes what it learnt meanwhile at its next call, which may also be a trial that must end.
      yield* Effect.all([Effect.sleep(1100), askAll, Effect.sleep(250)])
      a.script(Step.fail("capacity"))
      const before = a.count
      yield* Effect.andThen(gateways[0], Effect.sleep(250))
      expect([yield* askAll, a.count - before]).toEqual([["from b", "from b", "from b"], 1])
    })
  )
})
