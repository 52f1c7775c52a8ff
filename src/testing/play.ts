import type { ServerResponse } from "node:http"
import type { Kind } from "../core/failure.ts"
import type { Call, Problem } from "./call.ts"
import type { Answer, Cut, Fault, Raw, Refusal, Stall, Step, Unfinished } from "./step.ts"
import type { Event, Turn, Wire } from "./wire/wire.ts"

/** One request and the means to answer it. */
export interface Exchange {
  readonly response: ServerResponse
  readonly wire: Wire
  readonly call: Call
  readonly key: string | undefined
}

const jsonType = { "content-type": "application/json" }

// A reset discards what the peer has not yet read, so it is given time to read.
const resetGraceMs = 25

const chunksOf = (text: Answer["text"] = []): ReadonlyArray<string> => (typeof text === "string" ? [text] : text)

const turnOf = ({ usage = {}, finish = "stop", ...output }: Answer): Turn => {
  const reasoning = chunksOf(output.reasoning)
  const text = chunksOf(output.text)
  const toolCalls = (output.toolCalls ?? []).map(({ id, name, arguments: input = {} }) => ({
    id,
    name,
    json: typeof input === "string" ? input : JSON.stringify(input)
  }))
  const { cacheRead = 0, cacheWrite = 0, reasoning: thought = 0 } = usage
  const {
    input = 10 + cacheRead + cacheWrite,
    output: written = thought + reasoning.length + text.length + toolCalls.length
  } = usage
  return {
    reasoning,
    redactedReasoning: output.redactedReasoning ?? false,
    text,
    toolCalls,
    finish: finish === "stop" && toolCalls.length > 0 ? "tool_calls" : finish,
    usage: { input, output: written, cacheRead, cacheWrite, reasoning: thought }
  }
}

const refusalOf = ({ explanation = "I can't help with that.", category }: Refusal): Turn => ({
  ...turnOf({ finish: "content_filter" }),
  refusal: { explanation, category }
})

const partialOf = ({ after = {} }: Unfinished): Turn => turnOf(typeof after === "string" ? { text: after } : after)

const problemOf = ({ wire, call, key }: Exchange, { kind, ...fault }: Fault & { readonly kind: Kind }): Problem => {
  const stock = wire.faults(call)[kind]
  const message = fault.message ?? stock.message
  return { ...stock, message: fault.echoKey ? `${message} (key: ${key})` : message, retryAfter: fault.retryAfter }
}

/** Waits, but no longer than the caller does. */
const pause = (response: ServerResponse, millis: number): Promise<void> =>
  new Promise((resolve) => {
    if (response.destroyed) return resolve()
    const done = (): void => {
      clearTimeout(timer)
      response.off("close", done)
      resolve()
    }
    const timer = setTimeout(done, millis)
    response.once("close", done)
  })

const firstHalf = (data: string | Uint8Array): Uint8Array => {
  const bytes = Buffer.from(data)
  return bytes.subarray(0, bytes.length >> 1)
}

export const sendJson = (response: ServerResponse, status: number, body: object, headers?: object): void => {
  const text = JSON.stringify(body)
  response.writeHead(status, { ...jsonType, "content-length": Buffer.byteLength(text), ...headers }).end(text)
}

export const sendProblem = (
  { response, wire, call }: Exchange,
  problem: Problem,
  status = problem.status ?? 400
): void => {
  const { body, headers } = wire.error(problem, call)
  const wait = problem.retryAfter !== undefined && { "retry-after": String(problem.retryAfter) }
  sendJson(response, status, body, { ...headers, ...wait })
}

/** Starts a stream and leaves it open. */
const stream = async ({ response, wire }: Exchange, events: ReadonlyArray<Event>, paceMs = 0): Promise<void> => {
  const { contentType, encode } = await wire.framing()
  response.writeHead(200, { "content-type": contentType })
  if (paceMs > 0 || events.length === 0) response.flushHeaders()
  let unsent: Array<Uint8Array> = []
  for (const event of events) {
    if (paceMs > 0 && event.role !== "opening" && event.role !== "closing") {
      response.write(Buffer.concat(unsent))
      unsent = []
      await pause(response, paceMs)
      if (response.destroyed) return
    }
    unsent.push(Buffer.from(encode(event)))
  }
  response.write(Buffer.concat(unsent))
}

/** The events before a stream breaks off, and the tool call that it breaks off in, if that is one event. */
const breakOff = ({ wire, call }: Exchange, step: Unfinished): { sent: ReadonlyArray<Event>; torn?: Event } => {
  const events = wire.events(partialOf(step), call)
  const index = events.findLastIndex((event) => event.role !== "closing")
  const last = events[index]
  return last?.role === "whole" ? { sent: events.slice(0, index), torn: last } : { sent: events.slice(0, index + 1) }
}

const finish = async (exchange: Exchange, turn: Turn, paceMs: number | undefined): Promise<void> => {
  const { response, wire, call } = exchange
  if (!call.stream) return sendJson(response, 200, wire.reply(turn, call))
  await stream(exchange, wire.events(turn, call), paceMs)
  response.end()
}

const failInReply = async (exchange: Exchange, step: Extract<Step, { type: "failInReply" }>): Promise<void> => {
  const problem = problemOf(exchange, step)
  if (!exchange.call.stream) return sendProblem(exchange, problem, 200)
  // The headers have gone, so the wait can only be stated in words.
  const wait = step.retryAfter === undefined ? "" : ` Please try again in ${step.retryAfter}s.`
  const { sent } = breakOff(exchange, step)
  const error = exchange.wire.errorEvent({ ...problem, message: problem.message + wait }, exchange.call, sent.length)
  await stream(exchange, [...sent, error], step.paceMs)
  exchange.response.end()
}

const stall = async (exchange: Exchange, step: Stall): Promise<void> => {
  const { response, wire, call } = exchange
  if (step.after === undefined && step.keepAliveMs === undefined) return
  if (call.stream) await stream(exchange, breakOff(exchange, step).sent, step.paceMs)
  else response.writeHead(200, jsonType).flushHeaders()
  if (step.keepAliveMs === undefined || response.destroyed) return
  const timer = setInterval(() => response.write(call.stream ? wire.keepAlive : "\n"), step.keepAliveMs)
  response.once("close", () => clearInterval(timer))
}

const cut = async (exchange: Exchange, step: Cut): Promise<void> => {
  const { response, wire, call } = exchange
  if (step.by === "reset" && step.after === undefined) return void response.socket?.resetAndDestroy()
  if (call.stream) {
    const { sent, torn } = breakOff(exchange, step)
    await stream(exchange, sent, step.paceMs)
    if (torn) response.write(firstHalf((await wire.framing()).encode(torn)))
  } else {
    response.writeHead(200, jsonType).write(firstHalf(JSON.stringify(wire.reply(partialOf(step), call))))
  }
  if (step.by !== "reset") return void response.end()
  await pause(response, resetGraceMs)
  if (!response.destroyed) response.socket?.resetAndDestroy()
}

const isWrites = (body: Raw["body"]): body is ReadonlyArray<string | Uint8Array> => Array.isArray(body)

const raw = async (response: ServerResponse, { status = 200, headers, body = "", paceMs }: Raw): Promise<void> => {
  if (typeof body === "string" || body instanceof Uint8Array) return void response.writeHead(status, headers).end(body)
  if (!isWrites(body)) return sendJson(response, status, body, headers)
  response.writeHead(status, headers)
  for (const piece of body) {
    if (paceMs) await pause(response, paceMs)
    response.write(piece)
  }
  response.end()
}

export const play = async (exchange: Exchange, step: Step): Promise<void> => {
  if (step.delayMs) await pause(exchange.response, step.delayMs)
  if (exchange.response.destroyed) return
  switch (step.type) {
    case "answer":
      return finish(exchange, turnOf(step), step.paceMs)
    case "refuse":
      return finish(exchange, refusalOf(step), step.paceMs)
    case "fail":
      return sendProblem(exchange, problemOf(exchange, step))
    case "failInReply":
      return failInReply(exchange, step)
    case "stall":
      return stall(exchange, step)
    case "cut":
      return cut(exchange, step)
    case "raw":
      return raw(exchange.response, step)
  }
}
