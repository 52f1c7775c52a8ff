import type * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientError from "effect/http/HttpClientError"
import type { HttpClientRequest } from "effect/http/HttpClientRequest"
import * as HttpClientResponse from "effect/http/HttpClientResponse"
import * as Stream from "effect/Stream"
import type { Kind } from "locum"
import type { Call as WireCall } from "../../src/testing/call.ts"
import { services } from "../../src/testing/protocols.ts"
import { makeSigner } from "../../src/testing/signer.ts"
import { sse, type Turn } from "../../src/testing/wire/wire.ts"
import type { Dice } from "./dice.ts"
import type { Call, Fault, Scenario } from "./scenario.ts"
import { keysIn, type Site, sites } from "./sites.ts"

/** One request, as the world saw it. */
export interface Sent {
  readonly call: Call
  readonly host: string
  readonly site: Site | undefined
  readonly model: string
  /** Every key anywhere in it. */
  readonly keys: ReadonlyArray<string>
  readonly fault: Fault | undefined
  readonly at: number
  /** When Locum let go of the connection. */
  closedAt: number
}

/** Every route gives a call the same answer, so a repeat or a gap shows. */
export const wordsOf = ({ id }: Call): ReadonlyArray<string> => [0, 1, 2, 3].map((n) => `word${n}of${id} `)

export const toolInput = { text: "a note that is long enough to cut" }

const errors: Readonly<Record<Kind, readonly [number, string]>> = {
  capacity: [402, "Insufficient credits."],
  rate_limit: [429, "Rate limit reached for requests per minute."],
  transient: [503, "Service unavailable."],
  auth: [401, "Invalid API key."],
  not_found: [404, "The model does not exist."],
  context_overflow: [400, "This model's maximum context length was exceeded."],
  content_policy: [400, "The request was rejected by the content management policy."],
  bad_request: [400, "Invalid value for temperature."]
}

interface Reply {
  readonly status?: number
  readonly headers?: Record<string, string>
  readonly chunks: ReadonlyArray<string>
}

const MOST_REQUESTS = 1_000

const json = { "content-type": "application/json" }
const signer = makeSigner()

/** Asked to carry on, a model may repeat a little, or start again. */
const turnOf = (dice: Dice, { call, fault }: Sent, body: string): Turn => {
  const words = wordsOf(call)
  const known = words.filter((word) => body.includes(word)).length
  const from = dice.between(0, Math.min(known, words.length - 1))
  const speaks = fault?.type !== "empty" && fault?.type !== "refusal"
  const callsTool = speaks && call.usesTool
  return {
    reasoning: speaks && dice.chance(0.2) ? ["Hm."] : [],
    redactedReasoning: false,
    text: speaks ? words.slice(from) : [],
    toolCalls: callsTool ? [{ id: undefined, name: "note", json: JSON.stringify(toolInput) }] : [],
    usage: { input: 5, output: speaks ? 5 : 0, cacheRead: 0, cacheWrite: 0, reasoning: 0 },
    finish: callsTool ? "tool_calls" : fault?.type === "refusal" ? "content_filter" : "stop",
    ...(fault?.type === "refusal" && { refusal: { explanation: "No.", category: undefined } })
  }
}

const replyTo = (dice: Dice, sent: Sent, body: string): Reply => {
  const { fault, model, call } = sent
  if (fault?.type === "status") {
    const [status, message] = errors[fault.kind]
    const wait = fault.resetSeconds !== undefined && { "retry-after": String(fault.resetSeconds) }
    return { status, headers: { ...json, ...wait }, chunks: [JSON.stringify({ error: { message } })] }
  }
  if (fault?.type === "redirect") return { status: 307, headers: { location: "https://elsewhere.test/" }, chunks: [] }
  if (fault?.type === "garbage") return { headers: { "content-type": "text/html" }, chunks: ["<html>Hello</html>"] }

  const { protocol } = sent.site ?? { protocol: "chat_completions" }
  const { wire } = services[protocol]
  const turn = turnOf(dice, sent, body)
  const asked: WireCall = {
    serial: 1,
    path: "",
    headers: {},
    model,
    stream: call.stream,
    body: JSON.parse(body),
    dialect: undefined,
    signer: signer.scoped(protocol)
  }
  const isWhole = fault === undefined || fault.type === "empty" || fault.type === "refusal"
  if (!call.stream) {
    const text = JSON.stringify(
      fault?.type === "error_event" ? wire.error(wire.faults(asked).transient, asked).body : wire.reply(turn, asked)
    )
    const length = isWhole || fault.type === "error_event" ? text.length : dice.between(0, text.length - 1)
    return { headers: json, chunks: [text.slice(0, length)] }
  }
  const { contentType, encode } = sse()
  const events = wire.events(turn, asked)
  const kept = isWhole
    ? events
    : events.slice(0, dice.between(0, events.findLastIndex((e) => e.role !== "closing") + 1))
  const last = fault?.type === "error_event" ? [wire.errorEvent(wire.faults(asked).transient, asked, kept.length)] : []
  return { headers: { "content-type": contentType }, chunks: [...kept, ...last].map((event) => String(encode(event))) }
}

const broken = (request: HttpClientRequest, code: string) => {
  const cause = Object.assign(new Error(code), { code })
  return new HttpClientError.HttpClientError({ reason: new HttpClientError.TransportError({ request, cause }) })
}

/** Every provider, as one `HttpClient`. It holds no promise, so only the clock moves it. */
export const makeWorld = (scenario: Scenario, dice: Dice, clock: Clock.Clock) => {
  const log: Array<Sent> = []

  const receive = (url: URL, headers: object, body: string): Sent => {
    const at = clock.currentTimeMillisUnsafe()
    const site = sites.find(({ host }) => host === url.host)
    const model = (/models\/([^:]+):/.exec(url.pathname) ?? /"model":"([^"]*)"/.exec(body))?.[1] ?? ""
    const keys = keysIn(url.href + Object.values(headers).join(" ") + body)
    const call = scenario.calls[Number(/Question (\d+)/.exec(body)?.[1])]
    if (call === undefined) throw new Error(`A request of no call: ${url.href}`)
    const ailment = scenario.ailments.find(
      (one) =>
        one.site === site &&
        at < one.until &&
        (one.key ?? keys[0]) === keys[0] &&
        (one.model ?? model) === model &&
        dice.chance(one.likelihood)
    )
    const fault = ailment && dice.pick(ailment.faults)
    return { call, host: url.host, site, model, keys, fault, at, closedAt: Infinity }
  }

  const client = HttpClient.make(
    Effect.fnUntraced(function* (request, url, signal) {
      const body = request.body._tag === "Uint8Array" ? Buffer.from(request.body.body).toString() : ""
      const sent = receive(url, request.headers, body)
      if (log.push(sent) > MOST_REQUESTS) return yield* Effect.die("The requests never end.")
      signal.addEventListener("abort", () => (sent.closedAt = clock.currentTimeMillisUnsafe()))
      yield* Effect.sleep(dice.between(1, dice.pick([20, 200, 3_000])))

      const type = sent.fault?.type
      if (type === "refused_connection") return yield* broken(request, "ECONNREFUSED")
      if (type === "stall" && dice.chance(0.3)) return yield* Effect.never
      const { status = 200, headers = {}, chunks } = replyTo(dice, sent, body)
      const pause = dice.between(0, chunks.length)
      const bytes = (some: ReadonlyArray<string>) => Stream.fromArray(some.map((chunk) => Buffer.from(chunk)))
      const stream = bytes(chunks.slice(0, pause)).pipe(
        Stream.concat(Stream.unwrap(Effect.as(Effect.sleep(dice.between(0, 100)), bytes(chunks.slice(pause))))),
        Stream.concat(
          type === "stall" ? Stream.never : type === "reset" ? Stream.fail(broken(request, "ECONNRESET")) : Stream.empty
        )
      )
      // A web `Response` is read through promises, so its body is replaced.
      const response = HttpClientResponse.fromWeb(request, new Response(null, { status, headers }))
      return Object.defineProperty(response, "stream", { value: stream })
    })
  )

  return { client, log }
}
