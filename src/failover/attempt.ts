import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { Failure } from "../core/failure.ts"
import type { Attempt } from "../core/reply.ts"
import { shorten } from "../core/wording.ts"
import type { Credential, Grant } from "../credentials/credential.ts"
import { type Answer, exchange } from "./exchange.ts"
import { countAttempt } from "./metrics.ts"
import { redact } from "./redact.ts"
import { charged, type Setback } from "./remedy.ts"
import type { Leg, Run } from "./run.ts"
import { inAttemptSpan } from "./spans.ts"

const MAX_MESSAGE_LENGTH = 300

/** How to go about one request. */
export interface Plan {
  readonly credential: Credential
  /** A fresh grant after a 401; by default the credential is asked for one. */
  readonly grant?: Grant | undefined
  readonly withoutReasoning: boolean
}

export interface Rebuff {
  readonly setback: Setback
  /** What the request carried, if it got that far. */
  readonly grant: Grant | undefined
}

/** A credential that cannot produce a token says nothing about the endpoint. */
export const credentialSetback = (failure: Failure): Setback => ({ ...failure, charge: "credential" })

/** Makes one request, and records it in the call's trace, a span and the metrics. */
export const attempt: (run: Run, leg: Leg, plan: Plan) => Effect.Effect<Result.Result<Answer, Rebuff>> =
  Effect.fnUntraced(function* (run, { route }, { credential, grant: renewed, withoutReasoning }) {
    const { machinery, call, env, stream, outlet, clock } = run.setup
    const startedAt = run.now

    let grant: Grant | undefined
    const request = outlet.begin()
    const send = (granted: Grant) =>
      exchange({
        route,
        credential,
        grant: (grant = granted),
        request,
        stream,
        session: run.conversation.id,
        withoutReasoning,
        forward: (events) => outlet.forward(route, events),
        clock,
        transport: machinery.transport
      })
    const sent =
      call.drill !== undefined && route.place === "primary"
        ? Effect.fail(charged(call.drill))
        : renewed !== undefined
          ? send(renewed)
          : Effect.flatMap(Effect.mapError(machinery.credentials.grant(credential, env), credentialSetback), send)
    const result = yield* Effect.result(inAttemptSpan(run, route, sent))

    const millis = run.now - startedAt
    const { provider, model, endpoint } = route
    const record = (outcome: Attempt["outcome"], more: Partial<Attempt>) =>
      run.attempts.push({ provider, model, outcome, endpoint, credential: credential.source, millis, ...more })
    if (Result.isSuccess(result)) {
      const { adjustments, ending } = result.success
      record("ok", adjustments.length > 0 ? { adjustments } : {})
      yield* countAttempt(route, "ok", millis, ending.usage)
      return Result.succeed(result.success)
    }
    const { kind, status, cause, message } = result.failure
    const said = shorten(redact(message, route, grant), MAX_MESSAGE_LENGTH).trim()
    const hint = kind === "auth" && "hint" in credential && credential.hint
    const detail = hint ? `${said.replace(/[^.!?…]$/, "$&.")} ${hint}`.trim() : said
    record(kind, { detail, status, cause })
    yield* countAttempt(route, kind, millis)
    yield* outlet.abandon(route)
    return Result.fail({ setback: { ...result.failure, message: detail }, grant })
  })
