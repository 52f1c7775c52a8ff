import type * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Metric from "effect/Metric"
import type * as Tracer from "effect/Tracer"
import type { Usage } from "../core/reply.ts"
import type { Route } from "../resolve/route.ts"

const SECONDS = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600]

const makeMeters = ({ provider, model }: Route) => {
  const counter = (name: string, description: string, more: Record<string, string>) =>
    Metric.counter(name, { description, incremental: true, attributes: { provider, model, ...more } })
  const tokens = (type: string) => counter("locum_tokens_total", "Tokens that providers reported", { type })
  const outcomes = new Map<string, Metric.Counter<number>>()
  return {
    input: tokens("input"),
    output: tokens("output"),
    duration: Metric.histogram("locum_attempt_duration_seconds", {
      description: "How long each request to a provider took",
      boundaries: SECONDS,
      attributes: { provider, model }
    }),
    attempts: (outcome: string) => {
      const found = outcomes.get(outcome) ?? counter("locum_attempts_total", "Requests to providers", { outcome })
      outcomes.set(outcome, found)
      return found
    }
  }
}

const meters = new WeakMap<Route, ReturnType<typeof makeMeters>>()

/** Counts one request, by route and by `ok` or the kind of its failure. */
export const countAttempt = (route: Route, outcome: string, millis: number, usage?: Usage): Effect.Effect<void> =>
  Effect.withFiber(({ context }) => {
    const meter = meters.get(route) ?? makeMeters(route)
    meters.set(route, meter)
    meter.attempts(outcome).updateUnsafe(1, context)
    meter.duration.updateUnsafe(millis / 1000, context)
    if (usage?.input) meter.input.updateUnsafe(usage.input, context)
    if (usage?.output) meter.output.updateUnsafe(usage.output, context)
    return Effect.void
  })

/** OpenTelemetry's names for the providers that it does not call as Locum does. */
const PROVIDER_NAMES = new Map([
  ["bedrock", "aws.bedrock"],
  ["gemini", "gcp.gemini"],
  ["vertex", "gcp.vertex_ai"],
  ["azure-foundry", "azure.ai.openai"],
  ["mistral", "mistral_ai"],
  ["xai", "x_ai"]
])

/** Who was asked and what it cost, under OpenTelemetry's GenAI names. */
export const describeRoute = (span: Tracer.Span, { provider, model }: Pick<Route, "provider" | "model">): void => {
  span.attribute("gen_ai.provider.name", PROVIDER_NAMES.get(provider) ?? provider)
  span.attribute("gen_ai.request.model", model)
}

export const describeEnding = (span: Tracer.Span, ending: { readonly reason: string; readonly usage: Usage }): void => {
  span.attribute("gen_ai.response.finish_reasons", [ending.reason])
  if (ending.usage.input !== undefined) span.attribute("gen_ai.usage.input_tokens", ending.usage.input)
  if (ending.usage.output !== undefined) span.attribute("gen_ai.usage.output_tokens", ending.usage.output)
}

/** A failed span records the kind alone, because a provider's message may quote the prompt. */
export const endSpan = (
  span: Tracer.Span,
  exit: Exit.Exit<unknown, { readonly kind?: string; readonly _tag?: string }>,
  clock: Clock.Clock
): void => {
  const error = Exit.isFailure(exit) ? exit.cause.reasons.find((reason) => reason._tag === "Fail")?.error : undefined
  const type = error?.kind ?? error?._tag
  if (type !== undefined) span.attribute("error.type", type)
  span.end(clock.currentTimeNanosUnsafe(), type !== undefined ? Exit.fail(type) : Exit.asVoid(exit))
}
