import type * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Tracer from "effect/Tracer"
import type { Ending, Finish } from "../core/reply.ts"
import type { Route } from "../resolve/route.ts"
import type { Run } from "./run.ts"

type Failed = { readonly kind?: string; readonly _tag?: string }

/** OpenTelemetry's names for the providers that it does not call as Locum does. */
const PROVIDER_NAMES = new Map([
  ["bedrock", "aws.bedrock"],
  ["gemini", "gcp.gemini"],
  ["vertex", "gcp.vertex_ai"],
  ["azure-foundry", "azure.ai.openai"],
  ["mistral", "mistral_ai"],
  ["xai", "x_ai"]
])

const describeRoute = (span: Tracer.Span, { provider, model }: Pick<Route, "provider" | "model">) => {
  span.attribute("gen_ai.provider.name", PROVIDER_NAMES.get(provider) ?? provider)
  span.attribute("gen_ai.request.model", model)
}

const describeEnding = (span: Tracer.Span, { reason, usage }: Ending) => {
  span.attribute("gen_ai.response.finish_reasons", [reason])
  if (usage.input !== undefined) span.attribute("gen_ai.usage.input_tokens", usage.input)
  if (usage.output !== undefined) span.attribute("gen_ai.usage.output_tokens", usage.output)
}

/** A failed span records the kind alone, because a provider's message may quote the prompt. */
const end = (span: Tracer.Span, exit: Exit.Exit<unknown, Failed>, clock: Clock.Clock) => {
  const error = Exit.isFailure(exit) ? exit.cause.reasons.find((reason) => reason._tag === "Fail")?.error : undefined
  const type = error?.kind ?? error?._tag
  if (type !== undefined) span.attribute("error.type", type)
  span.end(clock.currentTimeNanosUnsafe(), type !== undefined ? Exit.fail(type) : Exit.asVoid(exit))
  return Effect.void
}

/** Effect's default tracer has no backend, so under it a call gets no span. */
export const startCallSpan: Effect.Effect<Tracer.Span | undefined> = Effect.withFiber((fiber) =>
  fiber.getRef(Tracer.Tracer) === Tracer.nativeTracer ? Effect.undefined : Effect.makeSpan("Locum.call")
)

/** Ends a call's span when the call ends. */
export const inCallSpan = <E extends Failed>(run: Run, work: Effect.Effect<Finish, E>): Effect.Effect<Finish, E> => {
  const { span, call, clock } = run.setup
  if (span === undefined) return work
  span.attribute("locum.chain", call.selector.role === "task" ? `task:${call.selector.task}` : call.selector.role)
  return Effect.onExit(work, (exit) => {
    span.attribute("locum.attempts", run.attempts.length)
    if (Exit.isSuccess(exit)) describeRoute(span, exit.value)
    return end(span, exit, clock)
  })
}

/** Gives one request a span under its call's. */
export const inAttemptSpan = <A extends { readonly ending: Ending }, E extends Failed>(
  { setup: { span: parent, clock } }: Run,
  route: Route,
  work: Effect.Effect<A, E>
): Effect.Effect<A, E> => {
  if (parent === undefined) return work
  return Effect.flatMap(Effect.makeSpan(`chat ${route.model}`, { parent, kind: "client" }), (span) => {
    span.attribute("gen_ai.operation.name", "chat")
    describeRoute(span, route)
    return Effect.onExit(work, (exit) => {
      if (Exit.isSuccess(exit)) describeEnding(span, exit.value.ending)
      return end(span, exit, clock)
    })
  })
}
