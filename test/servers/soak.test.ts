import { type FakeRequest, type StartedFake, startFake, Step } from "locum/testing"
import { Agent, request } from "node:http"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, it, onTestFinished } from "vitest"
import { diceOf } from "../simulation/dice.ts"
import { bundle, startChild } from "../support/child.ts"

const CALLS = Number(process.env.LOCUM_SOAK_CALLS ?? 50_000)
const AT_A_TIME = 200
const TOKEN = "a-made-up-gateway-token"

const dice = diceOf(1)
const tally: Record<string, number> = {}
const note = (what: string) => void (tally[what] = (tally[what] ?? 0) + 1)

const wordsOf = (id: number) => ["first", "second", "third"].map((word) => `${word}-of-${id} `)
const idOf = ({ body }: FakeRequest) => Number(/Question (\d+)/.exec(JSON.stringify(body))?.[1])

const faults: Readonly<Record<string, (text: ReadonlyArray<string>) => Step>> = {
  throttle: () => Step.fail("rate_limit"),
  "stated throttle": () => Step.fail("rate_limit", { retryAfter: 0.05 }),
  outage: () => Step.fail("transient"),
  stall: () => Step.stall(),
  "late stall": (text) => Step.stall({ after: { text }, keepAliveMs: 100 }),
  cut: (text) => Step.cut({ after: { text } }),
  reset: (text) => Step.cut({ after: { text }, by: "reset" }),
  "late error": (text) => Step.failInReply("transient", { after: { text } })
}

const upstream = async (name: string, sickness: number) => {
  const script = (received: FakeRequest) => {
    const text = wordsOf(idOf(received))
    const [what, fault] = dice.chance(sickness) ? dice.pick(Object.entries(faults)) : [`answer of ${name}`]
    note(what)
    return fault?.(text.slice(0, 2)) ?? Step.answer({ text, paceMs: dice.chance(0.1) ? 5 : 0 })
  }
  const fake = await startFake(script, { record: false })
  onTestFinished(fake.close)
  return fake
}

/** What each client protocol sends, and how its stream carries text and ends. */
const dialects = [
  { path: "chat/completions", field: "messages", delta: /"content":"([^"]*)"/g, end: "data: [DONE]" },
  { path: "messages", field: "messages", delta: /"text_delta","text":"([^"]*)"/g, end: "event: message_stop" },
  { path: "responses", field: "input", delta: /"delta":"([^"]*)"/g, end: "event: response.completed" }
]

/** Makes one call, and says what was wrong with its reply, if anything. */
const call = (url: string, agent: Agent, id: number) =>
  new Promise<string | undefined>((resolve) => {
    const { path, field, delta, end } = dice.pick(dialects)
    const stream = dice.chance(0.5)
    const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" }
    const sent = request(`${url}/v1/${path}`, { method: "POST", agent, headers })
    const hangUp = () => {
      note("hang-up")
      resolve(undefined)
      sent.destroy()
    }
    const impatience = dice.chance(0.04) ? dice.pick(["before the reply", "during the reply"]) : undefined
    const timer = impatience === "before the reply" ? setTimeout(hangUp, dice.between(0, 300)) : undefined
    const fail = (error: Error) => resolve(`${id} ${path}: ${error.message}`)
    sent.on("error", fail).on("close", () => clearTimeout(timer))
    sent.on("response", (reply) => {
      if (impatience === "during the reply") return hangUp()
      let body = ""
      reply.on("data", (chunk) => (body += chunk)).on("error", fail)
      reply.on("end", () => {
        const whole = wordsOf(id).join("")
        const said = Array.from(body.matchAll(delta), ([, piece]) => piece).join("")
        const isWhole = stream ? said === whole && body.includes(end) : body.includes(`"${whole}"`)
        resolve(reply.statusCode === 200 && isWhole ? undefined : `${id} ${path}: ${reply.statusCode} ${body}`)
      })
    })
    const cap = path === "messages" && { max_tokens: 99 }
    sent.end(JSON.stringify({ model: "any", ...cap, stream, [field]: [{ role: "user", content: `Question ${id}` }] }))
  })

const restart = async (fake: StartedFake) => {
  note("restart")
  await fake.stop()
  await sleep(dice.between(0, 300))
  await fake.restart()
}

it(`answers ${CALLS} calls through sick upstreams, and then holds nothing`, { timeout: 1_200_000 }, async () => {
  const [a, b, c] = [await upstream("a", 0.05), await upstream("b", 0.1), await upstream("c", 0)]
  const hurried = { first_output_timeout_seconds: 1, stale_timeout_seconds: 1 }
  const config = {
    model: { ...a.entry("chat_completions"), ...hurried, api_key: ["first-key", "second-key"] },
    fallback_providers: [{ ...b.entry("anthropic_messages"), ...hurried }, c.entry("codex_responses")],
    fallback: { mid_stream: "continue" }
  }
  const script = await bundle(new URL("../reliability/soak-gateway.ts", import.meta.url))
  onTestFinished(script.remove)
  const gateway = startChild(script, [JSON.stringify(config), TOKEN])
  const url = await gateway.line()
  const held = async (): Promise<Record<string, number>> => {
    gateway.process.stdin.write("\n")
    return JSON.parse(await gateway.line())
  }
  const { fibers, timers, sockets, files } = await held()

  const agent = new Agent({ keepAlive: true })
  const lost: Array<string> = []
  let next = 0
  let restarts = Promise.resolve()
  const client = async () => {
    while (next < CALLS) {
      const id = next++
      if (id % 1_000 === 500) restarts = restarts.then(() => restart(dice.pick([a, b])))
      const problem = await call(url, agent, id)
      if (problem !== undefined) lost.push(problem)
    }
  }
  await Promise.all(Array.from({ length: AT_A_TIME }, client))
  await restarts
  agent.destroy()

  console.info(tally)
  expect({ lost: lost.length, first: lost.slice(0, 3) }).toEqual({ lost: 0, first: [] })
  const expected = [...Object.keys(faults), "answer of a", "answer of b", "answer of c", "hang-up", "restart"]
  expect(Object.keys(tally).toSorted()).toEqual(expected.toSorted())
  expect((await held()).fibersStarted).toBeGreaterThan(CALLS)
  // Idle keep-alive connections are not counted as sockets, but they are as files until their upstream goes.
  await expect.poll(held, { timeout: 10_000 }).toMatchObject({ fibers, timers, sockets })
  await Promise.all([a.stop(), b.stop(), c.stop()])
  await expect.poll(async () => (await held()).files, { timeout: 10_000 }).toBeLessThanOrEqual(files ?? 0)
  gateway.process.stdin.end()
  expect(await gateway.exited).toEqual({ code: 0, stderr: "" })
})
