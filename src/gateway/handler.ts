import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as References from "effect/References"
import { randomBytes } from "node:crypto"
import { unescape } from "node:querystring"
import type { Finish } from "../core/reply.ts"
import { type Call, Failover } from "../failover/Failover.ts"
import { estimateTokens } from "../protocols/fitness.ts"
import { Settings } from "../resolve/Settings.ts"
import { routeHeaders, sendJson, sendProblem } from "./answers.ts"
import { decode } from "./decode.ts"
import { chat } from "./dialects/chat/index.ts"
import type { ClientHeaders, Dialect } from "./dialects/dialect.ts"
import { messages } from "./dialects/messages/index.ts"
import { responses } from "./dialects/responses/index.ts"
import { anthropicCatalogue, modelNames, openaiCatalogue, selectorFor } from "./models.ts"
import type { Incoming, Outgoing } from "./port.ts"
import { type Problem, problemOf } from "./problem.ts"
import { Relay } from "./relay.ts"

/** Answers one request, whatever goes wrong. Interrupting it stops the upstream call. */
export type Handler = (incoming: Incoming, outgoing: Outgoing) => Effect.Effect<void>

/** How a call ended. */
export type Outcome = Finish | Problem

/** Hears of every model call and every error, once. */
export type OnOutcome = (incoming: Incoming, outcome: Outcome, startedAt: number, endedAt: number) => void

export interface HandlerOptions {
  readonly exclude?: Call["exclude"]
  readonly onOutcome?: OnOutcome | undefined
}

/** A request being answered. */
interface Turn {
  readonly incoming: Incoming
  readonly outgoing: Outgoing
  readonly dialect: Dialect
  readonly startedAt: number
  relay?: Relay
}

type Endpoint = (turn: Turn) => Effect.Effect<Finish | void, Problem>

const speaksAnthropic = ({ path, headers }: Incoming) =>
  path.startsWith("/v1/messages") || (path !== "/v1/chat/completions" && "anthropic-version" in headers)

export const dialectOf = (incoming: Incoming): Dialect =>
  incoming.path === "/v1/responses" ? responses : speaksAnthropic(incoming) ? messages : chat

const conversationOf = (headers: ClientHeaders) => {
  const id = headers["x-locum-conversation"] ?? headers["x-claude-code-session-id"] ?? headers["session-id"]
  return typeof id === "string" && id !== "" ? id : undefined
}

const idPrefix = randomBytes(10).toString("hex")
let replies = 0
const nextId = () => idPrefix + (replies++).toString(16).padStart(12, "0")

const MODEL_PATH = "/v1/models/"

const CLIENT_LEFT: Problem = { status: 499, code: "client_left", message: "The client closed the connection." }
const INTERRUPTED: Problem = {
  status: 503,
  code: "interrupted",
  message: "Locum closed before the answer was complete.",
  // Another gateway, or this one once it has restarted, can answer.
  headers: { "x-should-retry": "true" }
}
const DEFECT: Problem = {
  status: 500,
  code: "internal_error",
  message: "Locum failed unexpectedly. Its log has the cause."
}

const problemIn = (cause: Cause.Cause<Problem>) =>
  Option.getOrElse(Cause.findErrorOption(cause), () => (Cause.hasDies(cause) ? DEFECT : INTERRUPTED))

/** The gateway's API with no socket under it. The server and `locum/sdk` both call this. */
export const makeHandler: (options?: HandlerOptions) => Effect.Effect<Handler, never, Failover | Settings> =
  Effect.fnUntraced(function* ({ exclude, onOutcome }: HandlerOptions = {}) {
    const failover = yield* Failover
    const settings = yield* Settings
    const clock = yield* Clock.Clock

    const decoded = ({ incoming, dialect }: Turn) =>
      Effect.flatMap(incoming.body, (text) => Effect.fromResult(decode(dialect, text, incoming.headers)))

    const converse: Endpoint = Effect.fnUntraced(function* (turn: Turn) {
      const { model, exchange } = yield* decoded(turn)
      const selector = yield* selectorFor(model, settings)
      const conversation = conversationOf(turn.incoming.headers)
      const call: Call = { selector, request: exchange.request, conversation, exclude }
      const stamp = { id: nextId(), epochSeconds: Math.floor(turn.startedAt / 1000) }
      if (!exchange.stream) {
        const reply = yield* Effect.mapError(failover.generate(call), problemOf)
        sendJson(turn.outgoing, 200, exchange.whole(reply, stamp), routeHeaders(reply.finish))
        return reply.finish
      }
      const relay = (turn.relay = new Relay(exchange.writer(stamp), turn.outgoing))
      const streamed = Effect.mapError(failover.stream(call, relay.deliver), problemOf)
      yield* Effect.raceFirst(streamed, relay.keepAlive(model))
      return relay.finish
    })

    const countTokens: Endpoint = Effect.fnUntraced(function* (turn: Turn) {
      const { model, exchange } = yield* decoded(turn)
      yield* selectorFor(model, settings)
      sendJson(turn.outgoing, 200, { input_tokens: estimateTokens(exchange.request) })
    })

    const catalogueOf = (dialect: Dialect) => (dialect === messages ? anthropicCatalogue : openaiCatalogue)

    const listModels: Endpoint = ({ outgoing, dialect }) =>
      Effect.map(settings.current, (snapshot) =>
        sendJson(outgoing, 200, catalogueOf(dialect).list(modelNames(snapshot)))
      )

    const describeModel: Endpoint = Effect.fnUntraced(function* ({ incoming, outgoing, dialect }: Turn) {
      const name = unescape(incoming.path.slice(MODEL_PATH.length))
      yield* selectorFor(name, settings)
      sendJson(outgoing, 200, catalogueOf(dialect).one(name))
    })

    const endpoints = new Map<string, readonly [method: string, Endpoint]>([
      ["/v1/chat/completions", ["POST", converse]],
      ["/v1/responses", ["POST", converse]],
      ["/v1/messages", ["POST", converse]],
      ["/v1/messages/count_tokens", ["POST", countTokens]],
      ["/v1/models", ["GET", listModels]],
      [MODEL_PATH, ["GET", describeModel]]
    ])
    const served = [...endpoints.keys()].filter((path) => path !== MODEL_PATH).join(", ")

    const dispatch: Endpoint = (turn) => {
      const { method, path } = turn.incoming
      const found = endpoints.get(path.startsWith(MODEL_PATH) ? MODEL_PATH : path)
      if (!found)
        return Effect.fail({ status: 404, code: "unknown_url", message: `No such path. Locum serves ${served}.` })
      const [allow, endpoint] = found
      if (method === allow) return endpoint(turn)
      return Effect.fail({ status: 405, code: "method_not_allowed", message: `Use ${allow}.`, headers: { allow } })
    }

    const report = (turn: Turn, outcome: Outcome) =>
      onOutcome?.(turn.incoming, outcome, turn.startedAt, clock.currentTimeMillisUnsafe())

    const fail = (turn: Turn, cause: Cause.Cause<Problem>) => {
      const problem = turn.outgoing.hasLeft() ? CLIENT_LEFT : problemIn(cause)
      if (problem !== CLIENT_LEFT) {
        if (turn.relay?.opened) turn.relay.fail(problem)
        else sendProblem(turn.outgoing, turn.dialect, problem, clock.currentTimeMillisUnsafe())
      }
      report(turn, turn.relay?.finish ?? problem)
      return problem === DEFECT
        ? Effect.provideService(Effect.logError(cause), References.LogToStderr, true)
        : Effect.void
    }

    return (incoming, outgoing) => {
      const turn: Turn = {
        incoming,
        outgoing,
        dialect: dialectOf(incoming),
        startedAt: clock.currentTimeMillisUnsafe()
      }
      return Effect.uninterruptible(
        Effect.matchCauseEffect(Effect.interruptible(Effect.suspend(() => dispatch(turn))), {
          onFailure: (cause) => fail(turn, cause),
          onSuccess: (finish) => {
            if (finish) report(turn, finish)
            return Effect.void
          }
        })
      )
    }
  })
