import * as Result from "effect/Result"
import { blankEntry, type Entry } from "../config/config.ts"
import type { ConfigError } from "../core/errors.ts"
import type { Context } from "./context.ts"
import { discover } from "./detect.ts"
import { inherit, isPinned, isRouted, withModelOf } from "./inherit.ts"
import { isMainChosen, mainPrimary, namingError, type Primary } from "./main.ts"
import { entryOfPin, isMainName, spellOut, targetOf } from "./names.ts"
import type { Policy, Selector } from "./route.ts"

/** Which entries one kind of call may use, before any is resolved. */
export interface Plan extends Primary {
  readonly fallbacks: ReadonlyArray<Entry>
  /** The main model, behind a task that names its own provider. */
  readonly last?: Entry | undefined
  readonly policy: Policy
}

type Planned = Result.Result<Plan, ConfigError>
type Fallbacks = Pick<Plan, "fallbacks" | "notes">

const noPin = entryOfPin(undefined)

const planOf = (primary: Primary, { fallbacks, notes }: Fallbacks, policy: Policy = { type: "main" }): Plan => ({
  ...primary,
  fallbacks,
  policy,
  notes: [...primary.notes, ...notes]
})

const hasModel = (context: Context, entry: Entry): boolean => {
  const settings = targetOf(context, entry)?.settings
  return (entry.model ?? entry.faults.model ?? settings?.model) !== undefined || Boolean(settings?.models.size)
}

const whyIgnored = (entry: Entry): string =>
  `${entry.at} is ignored, as it names no ${isRouted(entry) ? "model" : "known provider"}. Give it provider and model, or write provider:model.`

/** A declared list of fallbacks. Those of a task need only a provider; others need a model too. */
const fallbacksIn = (
  context: Context,
  list: ReadonlyArray<Entry>,
  main: Entry | undefined,
  needs: "provider" | "model" = "model"
): Fallbacks => {
  const entries = list.map((entry) => spellOut(context, entry))
  const fits = (entry: Entry) => isRouted(entry) && (needs === "provider" || hasModel(context, entry))
  // The main model named again in full can only mean the provider's own endpoint and key, as a way round the main's.
  const repeatsMain = (entry: Entry) => needs === "model" && entry.model === main?.model && !isMainName(entry.provider)
  const complete = (entry: Entry) =>
    withModelOf(context, inherit(context, entry, repeatsMain(entry) ? undefined : main), main)
  return {
    fallbacks: entries.filter(fits).map(complete),
    notes: entries.filter((entry) => !fits(entry)).map(whyIgnored)
  }
}

/** The main chain's fallbacks, which stand even where there is no main model. */
const mainFallbacks = (context: Context, main: Planned): ReadonlyArray<Entry> =>
  Result.getOrElse(main, () => fallbacksIn(context, context.config.fallbacks, undefined)).fallbacks

const unnumbered = (entry: Entry): Entry => ({ ...entry, position: undefined })

const planMain = (context: Context, pin: Entry): Planned =>
  Result.map(mainPrimary(context, pin), (primary) => {
    const saved = Result.getOrElse(mainPrimary(context, noPin), () => primary)
    return planOf(primary, fallbacksIn(context, context.config.fallbacks, saved.entry))
  })

const standsAlone = (entry: Entry): boolean =>
  isRouted(entry) && (entry.base_url !== undefined || !isMainName(entry.provider))

/** The caller's pin over the config's entry for a role, over the parent's primary. */
const ownPrimary = (
  context: Context,
  configured: Entry,
  pin: Entry,
  parent: Planned
): Result.Result<Primary, ConfigError> => {
  const [own, passed] = [spellOut(context, configured), spellOut(context, pin)]
  const detached = standsAlone(passed) || (standsAlone(own) && !isMainName(passed.provider))
  if (Result.isFailure(parent) && !detached) return Result.fail(parent.failure)
  const above = Result.getOrUndefined(parent)
  const base = isMainName(passed.provider) ? above?.entry : inherit(context, own, above?.entry)
  const inherited = withModelOf(context, withModelOf(context, inherit(context, passed, base), base), above?.entry)
  const entry = { ...inherited, at: isPinned(passed) ? passed.at : own.at }
  const error = standsAlone(passed) ? namingError(context, entry) : undefined
  if (error !== undefined) return Result.fail(error)
  return Result.succeed({ entry, detectedFrom: detached ? undefined : above?.detectedFrom, notes: above?.notes ?? [] })
}

const planCron = (context: Context, pin: Entry): Planned => {
  const main = planMain(context, noPin)
  const fallbacks = isPinned(pin) ? [] : mainFallbacks(context, main)
  return Result.map(ownPrimary(context, context.config.cron, pin, main), (primary) =>
    planOf(primary, { fallbacks, notes: [] })
  )
}

const planDelegate = (context: Context, pin: Entry, parent: Planned): Planned => {
  const { entry, fallbacks: own } = context.config.delegation
  const above = Result.getOrUndefined(parent)
  const fallbacks =
    own === undefined
      ? { fallbacks: isPinned(pin) || isPinned(entry) ? [] : (above?.fallbacks ?? []), notes: [] }
      : fallbacksIn(context, own.map(unnumbered), above?.entry)
  return Result.map(ownPrimary(context, entry, pin, parent), (primary) => planOf(primary, fallbacks))
}

/** The first of these leads, where no main model does. */
const ledByFirst = ({ fallbacks: [entry, ...fallbacks], notes }: Fallbacks, policy: Policy): Planned | undefined =>
  entry && Result.succeed({ entry, fallbacks, notes, policy })

const planTask = (context: Context, task: string, pin: Entry, parent: Planned): Planned => {
  const { entry = blankEntry(`auxiliary.${task}`), fallbacks: list = [] } = context.config.tasks.get(task) ?? {}
  const above = Result.getOrUndefined(parent)
  const purpose = task === "vision" ? "vision" : "task"
  const forTask = (given: Entry): Entry =>
    given.provider === undefined || isMainName(given.provider) ? given : { ...given, purpose }
  const own = fallbacksIn(context, list.map(unnumbered).map(forTask), above?.entry, "provider")
  const primary = ownPrimary(context, forTask(entry), forTask(pin), parent)

  const isExplicit = [pin, entry].some((given) => isRouted(spellOut(context, given)))
  if (isExplicit) {
    return Result.map(primary, (found) => ({ ...planOf(found, own, { type: "explicit", task }), last: above?.entry }))
  }

  const declared = { ...own, fallbacks: [...own.fallbacks, ...mainFallbacks(context, parent)] }
  const auto = Result.map(primary, (found) => planOf(found, declared, { type: "auto", task }))
  const isChosen = above === undefined ? isMainChosen(context) : above.detectedFrom === undefined
  if (isChosen) return auto
  const saysNothing = list.length + context.config.fallbacks.length === 0 && !isPinned(pin) && !isPinned(entry)
  if (saysNothing) {
    const fallbacks = discover(context, purpose, above?.entry)
    return ledByFirst({ fallbacks, notes: [] }, { type: "discovery", task }) ?? auto
  }
  return above === undefined ? (ledByFirst(declared, { type: "auto", task }) ?? auto) : auto
}

/** Chooses the entries for a kind of call. */
export const planFor = (context: Context, selector: Selector = { role: "main" }): Planned => {
  const { declared: name, model } = selector.pin ?? {}
  const found = name === undefined ? undefined : context.declaredEntry(name)
  const whole = found && inherit(context, entryOfPin({ model }), found)
  const pin = whole ?? entryOfPin(selector.pin)
  switch (selector.role) {
    case "main":
      return Result.map(planMain(context, pin), (plan) => (whole ? { ...plan, entry: whole } : plan))
    case "cron":
      return planCron(context, pin)
    case "delegate":
      return planDelegate(context, pin, planFor(context, selector.parent))
    case "task":
      return planTask(context, selector.task, pin, planFor(context, selector.parent))
  }
}
