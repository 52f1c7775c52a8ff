import * as Result from "effect/Result"
import type { Entry } from "../config/config.ts"
import { ConfigError } from "../core/errors.ts"
import { routeLabel } from "../core/wording.ts"
import type { Context } from "./context.ts"
import { distinctBy } from "./distinct.ts"
import { resolveEntry } from "./entry.ts"
import { type Plan, planFor } from "./plan.ts"
import type { Chain, Route, Selector } from "./route.ts"

const DEFAULT_TASK_SECONDS = 30

const taskSeconds: ReadonlyMap<string, number> = new Map(
  Object.entries({
    vision: 120,
    web_extract: 360,
    compression: 300,
    memory_query_rewrite: 8,
    triage_specifier: 120,
    background_review: 120,
    kanban_decomposer: 180,
    profile_describer: 60,
    goal_judge: 60,
    monitor: 60,
    curator: 600,
    moa_reference: 900,
    moa_aggregator: 900
  })
)

/** Two accounts on one endpoint are two routes, and two names for one account are one. */
const identityOf = ({ provider, endpoint, model, apiMode, credentials, unusable }: Route): string =>
  [
    unusable === undefined ? "" : provider,
    endpoint,
    model.toLowerCase(),
    apiMode,
    ...credentials.map(({ id }) => id)
  ].join("\n")

/** A chain's warning about a route that cannot be used. */
export const unusableWarning = (route: Route): string | undefined =>
  route.unusable && `${route.model === "" ? route.provider : routeLabel(route)} cannot be used. ${route.unusable}`

const chainOf = (context: Context, selector: Selector, plan: Plan, warnings: ReadonlyArray<string>): Chain => {
  const task = selector.role === "task" ? selector.task : undefined
  const taskTimeout =
    task === undefined
      ? undefined
      : (context.config.tasks.get(task)?.entry.timeout ?? taskSeconds.get(task) ?? DEFAULT_TASK_SECONDS)

  const notes = [...warnings, ...plan.notes]
  const resolveAs = (place: Route["place"], entry: Entry): Route => {
    const { route, notes: more } = resolveEntry(context, entry)
    notes.push(...more)
    const timeouts =
      task === undefined
        ? { ...route.timeouts, request: route.timeouts.request ?? entry.timeout }
        : { ...route.timeouts, task: entry.timeout ?? taskTimeout }
    return { ...route, place, position: entry.position, timeouts }
  }
  const primary = resolveAs("primary", plan.entry)
  const others = [
    ...plan.fallbacks.map((entry) => resolveAs("fallback", entry)),
    ...(plan.last ? [resolveAs("main", plan.last)] : [])
  ]
  const isDeadCopy = (route: Route) =>
    route.credentials.length === 0 &&
    route.provider === primary.provider &&
    route.model === primary.model &&
    route.endpoint === primary.endpoint
  const rest = distinctBy([primary, ...others], identityOf).slice(1)
  const routes: Chain["routes"] = [primary, ...rest.filter((route) => !isDeadCopy(route))]
  const skipped = [primary, ...rest].flatMap((route) => unusableWarning(route) ?? [])
  return {
    routes,
    policy: plan.policy,
    rules: context.config.failover,
    warnings: [...new Set([...notes, ...skipped])],
    detectedFrom: plan.detectedFrom
  }
}

/** Every route that a kind of call may use, in order, usable or not. */
export const resolveChain = (
  context: Context,
  selector: Selector,
  warnings: ReadonlyArray<string>
): Result.Result<Chain, ConfigError> =>
  Result.mapBoth(planFor(context, selector), {
    onSuccess: (plan) => chainOf(context, selector, plan, warnings),
    // A skipped plugin or a misplaced key is the likely cause, and there is no chain to carry its warning.
    onFailure: ({ message, file, line }) =>
      new ConfigError({
        file,
        line,
        message: [message, ...warnings.map((warning) => `Warning: ${warning}`)].join("\n")
      })
  })
