import * as Result from "effect/Result"
import { blankEntry, type Entry } from "../config/config.ts"
import type { Context } from "./context.ts"
import { distinctBy } from "./distinct.ts"
import { resolveEntry } from "./entry.ts"
import { isRouted } from "./inherit.ts"
import { entryOfPin, spellOut } from "./names.ts"
import { planFor } from "./plan.ts"
import type { Selector } from "./route.ts"

export interface Declared {
  /** `provider:model`, or an alias. */
  readonly name: string
  /** The main chain, led by that route. */
  readonly selector: Selector
}

const labelOf = (context: Context, entry: Entry): string => {
  const { provider, model } = resolveEntry(context, entry).route
  return model === "" ? "" : `${provider}:${model}`
}

/** Every entry of the config that stands for one model, under its name. */
export const declaredEntries = (context: Context): ReadonlyMap<string, Entry> => {
  const { tasks, endpoints } = context.config
  const roles = ["main", "delegate", "cron"] as const
  const selectors: ReadonlyArray<Selector> = [
    ...roles.map((role) => ({ role })),
    ...[...tasks.keys()].map((task) => ({ role: "task", task }) as const)
  ]
  const inChains = selectors.flatMap((selector) => {
    const plan = Result.getOrUndefined(planFor(context, selector))
    return plan === undefined || plan.policy.type === "discovery" ? [] : [plan.entry, ...plan.fallbacks]
  })
  const listed = [...endpoints.values()].flatMap(({ name, model, models, at, base_url, enabled }) =>
    (enabled ? [...(model ? [model] : []), ...models.keys()] : []).map((id) => ({
      ...blankEntry(at),
      provider: base_url === undefined ? name : `custom:${name}`,
      model: id
    }))
  )
  const named = [...inChains, ...listed].map((entry) => [labelOf(context, entry), entry] as const)
  const aliased = [...context.config.aliases.keys()].flatMap((model) => {
    const entry = spellOut(context, entryOfPin({ model }))
    return isRouted(entry) ? [[model, entry] as const] : []
  })
  return new Map(distinctBy([...named, ...aliased], ([name]) => name).filter(([name]) => name !== ""))
}

export const declaredRoutes = (context: Context, entries: ReadonlyMap<string, Entry>): ReadonlyArray<Declared> => {
  const main = Result.getOrUndefined(planFor(context))
  const mainName = main && labelOf(context, main.entry)
  return Array.from(entries, ([name, { provider, model }]) => ({
    name,
    selector: { role: "main", ...(name !== mainName && { pin: { provider, model, declared: name } }) }
  }))
}
