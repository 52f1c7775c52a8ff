import type * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { classify } from "../classify/index.ts"
import type { Failure } from "../core/failure.ts"
import { fingerprint } from "../core/fingerprint.ts"
import type { Headers, WireRequest } from "../core/http.ts"
import { parseObject } from "../core/json.ts"
import { keepDigits } from "../core/long-integers.ts"
import type { Ending, ReplyEvent } from "../core/reply.ts"
import type { Request } from "../core/request.ts"
import { baseUrlUnder, type Credential, type Grant } from "../credentials/credential.ts"
import { endsWithToolResult } from "../protocols/fitness.ts"
import { loadProtocol } from "../protocols/load.ts"
import type { HttpProtocol, Target } from "../protocols/protocol.ts"
import type { Route } from "../resolve/route.ts"
import { readBody, unread } from "../transport/body.ts"
import { sendWithinOrigin } from "../transport/redirects.ts"
import type { Transport, WireResponse } from "../transport/Transport.ts"
import { perCredential } from "./per-credential.ts"
import { redact } from "./redact.ts"
import { charged, type Setback } from "./remedy.ts"
import { invalidReply, Sink } from "./sink.ts"
import { Watchdog } from "./watchdog.ts"
import { wireHeaders } from "./wire.ts"

const MAX_REPLY_BYTES = 64 * 1024 * 1024
/** Several times the longest real stream, and short of what one string can hold. */
const MAX_STREAM_BYTES = 256 * 1024 * 1024
const MAX_ERROR_BYTES = 1024 * 1024
const ERROR_BODY_PATIENCE = "2 seconds"

/** One request on one route with one credential. */
export interface Exchange {
  readonly route: Route
  readonly credential: Credential
  readonly grant: Grant
  readonly request: Request
  readonly stream: boolean
  readonly session: () => string
  readonly withoutReasoning: boolean
  /** Takes events as they become safe to hand on; the last of them come back in the `Answer` instead. */
  readonly forward: (events: ReadonlyArray<ReplyEvent>) => Effect.Effect<void>
  readonly clock: Clock.Clock
  readonly transport: Transport["Service"]
}

export interface Answer {
  readonly events: ReadonlyArray<ReplyEvent>
  readonly ending: Ending
  readonly refusal: string | undefined
  readonly adjustments: ReadonlyArray<string>
}

/** Sends a request and reads its reply, within the route's time limits. */
export const exchange = (input: Exchange): Effect.Effect<Answer, Setback> => {
  const { route, request, clock } = input
  const stream = input.stream || route.traits.stream_only === true
  const watchdog = new Watchdog(clock, route, request.effort ?? route.effort, stream)
  return Effect.raceFirst(Effect.mapError(converse(input, stream, watchdog), charged), watchdog.expiry())
}

const converse = Effect.fnUntraced(function* (
  input: Exchange,
  stream: boolean,
  watchdog: Watchdog
): Effect.fn.Return<Answer, Failure> {
  const { route, grant, request } = input
  const protocol = yield* Effect.mapError(loadProtocol(route.apiMode), ({ message }) => cannotSend(message))
  const target = targetOf(input, stream)

  if (protocol.type === "agent") {
    if (route.command === undefined) return yield* Effect.fail(cannotSend(`${route.provider} names no agent to start`))
    const sink = sinkFor(input, undefined)
    const flush = Effect.suspend(flusher(input, sink, watchdog))
    yield* protocol.converse({ request, target, command: route.command, reply: sink, flush })
    return yield* verdict(sink, [])
  }

  const rendered = yield* Effect.try({
    try: () => protocol.render(request, target),
    catch: (error): Failure => ({ kind: "bad_request", message: `the request cannot be written: ${String(error)}` })
  })
  const unsigned: WireRequest = {
    method: "POST",
    url: rendered.url,
    headers: wireHeaders(rendered.headers, protocol, route, grant),
    body: rendered.body
  }
  const response = yield* sendWithinOrigin(input.transport, grant.sign ? yield* grant.sign(unsigned) : unsigned, route)
  const { status, headers } = response
  if (status < 200 || status > 299) {
    // The status and the headers are worth classifying even if the body never arrives whole.
    const body = yield* Effect.orElseSucceed(
      Effect.timeout(readBody(response, MAX_ERROR_BYTES), ERROR_BODY_PATIENCE),
      () => ""
    )
    return yield* Effect.fail(classifyReply(input, status, headers, body))
  }

  const sink = sinkFor(input, rendered.toolNames)
  if (stream || /event-?stream/.test(headers["content-type"] ?? "")) {
    const close = Effect.sync(() => response.close({ complete: sink.ending !== undefined }))
    yield* Effect.ensuring(readStream(response, protocol, sink, watchdog, flusher(input, sink, watchdog)), close)
  } else {
    yield* readWhole(response, protocol, sink, watchdog)
  }
  return yield* verdict(sink, rendered.adjustments)
})

const readStream = Effect.fnUntraced(function* (
  response: WireResponse,
  protocol: HttpProtocol,
  sink: Sink,
  watchdog: Watchdog,
  flush: () => Effect.Effect<void>
) {
  const reader = protocol.readStream(sink)
  const read = Effect.mapError(response.read, (failure) => sink.cut(failure))
  let opening: number | undefined
  for (let size = 0; size <= MAX_STREAM_BYTES;) {
    const bytes = yield* read
    // Servers answer a request for a stream with one JSON body too, and label either sort wrongly.
    opening ??= bytes?.find((byte) => !BLANKS.includes(byte))
    if (bytes !== undefined && JSON_OPENINGS.includes(opening)) {
      return yield* readWhole(unread(response, bytes), protocol, sink, watchdog)
    }
    readInto(sink, () => (bytes === undefined ? reader.end() : reader.feed(bytes)))
    if (bytes === undefined || sink.isOver) return
    size += bytes.length
    yield* flush()
  }
  sink.failure = sink.cut(tooLarge(MAX_STREAM_BYTES))
})

/** White space, and a byte-order mark. */
const BLANKS = Buffer.from(" \t\r\n\uFEFF")
const JSON_OPENINGS: ReadonlyArray<number | undefined> = [...Buffer.from("{[")]

const tooLarge = (limitBytes: number) => invalidReply(`the reply is over the limit of ${limitBytes / 2 ** 20} MiB`)

const readWhole = Effect.fnUntraced(function* (
  response: WireResponse,
  protocol: HttpProtocol,
  sink: Sink,
  watchdog: Watchdog
) {
  let size = 0
  const text = yield* readBody(response, MAX_REPLY_BYTES, (bytes) => {
    size += bytes.length
    // Blank lines ahead of a body are a keep-alive.
    if (bytes.some((byte) => byte > 0x20)) watchdog.heard()
  })
  const body = parseObject(text)
  if (body !== undefined) readInto(sink, () => protocol.readWhole(keepDigits(body, text), sink))
  else if (size >= MAX_REPLY_BYTES) sink.failure = tooLarge(MAX_REPLY_BYTES)
  else if (/^\s*\[\s*\{\s*"error"/.test(text)) sink.error(text)
  else sink.failure = invalidReply(text.trim() === "" ? "the reply was empty" : "the reply is not whole JSON")
})

const readInto = (sink: Sink, read: () => void) => {
  try {
    read()
  } catch (error) {
    // A parser's own message quotes the reply, perhaps with part of a key that redaction would not recognise.
    const detail = error instanceof SyntaxError || !(error instanceof Error) ? "it is not JSON" : error.message
    if (!sink.isOver) sink.failure = sink.cut(invalidReply(`the reply is malformed: ${detail}`))
  }
}

const flusher = ({ forward }: Exchange, sink: Sink, watchdog: Watchdog) => {
  let progress = 0
  const resume = () => watchdog.heard()
  return (): Effect.Effect<void> => {
    const progressed = sink.progress !== progress
    progress = sink.progress
    const events = sink.isOver ? [] : sink.take()
    if (events.length === 0) return progressed ? Effect.sync(resume) : Effect.void
    watchdog.pause()
    return Effect.map(forward(events), resume)
  }
}

const verdict = (sink: Sink, adjustments: ReadonlyArray<string>): Effect.Effect<Answer, Failure> =>
  sink.ending === undefined
    ? Effect.fail(sink.failure ?? sink.cut())
    : Effect.succeed({ events: sink.take(), ending: sink.ending, refusal: sink.refusal, adjustments })

const cannotSend = (message: string): Failure => ({ kind: "not_found", message })

const classifyReply = ({ route, clock }: Exchange, status: number, headers: Headers | undefined, body: string) =>
  classify({ provider: route.provider, status, headers, body, now: clock.currentTimeMillisUnsafe() })

const sinkFor = (input: Exchange, toolNames: ReadonlyMap<string, string> | undefined) =>
  new Sink({
    origin: originOf(input.route, input.credential),
    toolNames,
    afterToolResult: endsWithToolResult(input.request),
    classify: (body, headers) => classifyReply(input, 200, headers, body),
    redact: (text) => redact(text, input.route, input.grant)
  })

const targetOf = (input: Exchange, stream: boolean): Target => {
  const { route, grant, session, withoutReasoning } = input
  const { model, traits, effort, maxTokens, cacheTtl } = route
  const baseUrl = baseUrlUnder(grant, route.baseUrl)
  const origin = originOf(route, input.credential)
  return { baseUrl, model, traits, origin, effort, maxTokens, cacheTtl, stream, session, withoutReasoning }
}

const originOf = perCredential((route, credential) =>
  fingerprint(`${route.endpoint} ${route.apiMode} ${credential.id} ${route.model}`)
)
