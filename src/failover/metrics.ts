import * as Effect from "effect/Effect"
import * as Metric from "effect/Metric"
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
