import * as Result from "effect/Result"
import { blankEntry, type Entry } from "../config/config.ts"

import type { ConfigError } from "../core/errors.ts"
import type { Context } from "./context.ts"
import { discover } from "./detect.ts"
import { targetOf } from "./entry.ts"
import { inherit, isPinned, isRouted, withModelOf } from "./inherit.ts"
import { isMainChosen, mainPrimary, namingError, type Primary } from "./main.ts"
import { entryOfPin, isMainName, spellOut } from "./names.ts"
import type { Policy, Selector } from "./route.ts"

/** Which entries one kind of call may use, before any is resolved. */
export interface Plan extends Primary {
  readonly fallbacks: ReadonlyArray<Entry>
  /** The main model, behind a task that names its own provider. */
  readonly last?: Entry | undefined
  readonly policy: Policy
}

type Planned = Result.Result<Plan, ConfigError>

const followsMain: Policy = { type: "main" }

const isComplete = (context: Context, entry: Entry): boolean => {
  const target = targetOf(context, entry)
  const named = target?.type === "endpoint" ? target.endpoint : target?.type === "profile" ? target.settings : undefined
  const model = entry.model ?? entry.faults.model ?? named?.model ?? named?.models.keys().next().value
  return isRouted(entry) && model !== undefined
}

/** A declared list of fallbacks. Those of a task need only a provider; others need a model too. */
const declared = (
  context: Context,
  list: ReadonlyArray<Entry>,
  main: Entry | undefined,
  needs: "provider" | "model"
) => {
  const entries = list.map((entry) => spellOut(context, entry))
  const fits = (entry: Entry) => (needs === "provider" ? isRouted(entry) : isComplete(context, entry))
  // The main model named again in full can only mean the provider's own endpoint and key, as a way round the main's.
  const repeatsMain = (entry: Entry) => needs === "model" && entry.model === main?.model && !isMainName(entry.provider)
  return {
    fallbacks: entries
      .filter(fits)
      .map((entry) => withModelOf(inherit(context, entry, repeatsMain(entry) ? undefined : main), main)),
    notes: entries
      .filter((entry) => !fits(entry))
      .map(
        (entry) =>
          `${entry.at} is ignored, as it names no ${isRouted(entry) ? "model" : "known provider"}. Give it provider and model, or write provider:model.`
      )
  }
}

const planMain = (context: Context, pin: Entry): Planned =>
  Result.map(mainPrimary(context, pin), (primary) => {
    const saved = Result.getOrElse(mainPrimary(context, entryOfPin(undefined)), () => primary)
    const { fallbacks, notes } = declared(context, context.config.fallbacks, saved.entry, "model")
    return { ...primary, fallbacks, policy: followsMain, notes: [...primary.notes, ...notes] }
  })

/** The caller's pin over the config's entry for a role, over the parent's primary. */
const ownPrimary = (
  context: Context,
  configured: Entry,
  pin: Entry,
  parent: Planned
): Result.Result<Primary, ConfigError> => {
  const [own, passed] = [spellOut(context, configured), spellOut(context, pin)]
  const standsAlone = (entry: Entry) => isRouted(entry) && (entry.base_url !== undefined || !isMainName(entry.provider))
  const detached = standsAlone(passed) || (standsAlone(own) && !isMainName(passed.provider))
  if (Result.isFailure(parent) && !detached) return Result.fail(parent.failure)
  const above = Result.getOrUndefined(parent)
  const base = isMainName(passed.provider) ? above?.entry : inherit(context, own, above?.entry)
  const inherited = withModelOf(withModelOf(inherit(context, passed, base), base), above?.entry)
  const entry = { ...inherited, at: isPinned(passed) ? passed.at : own.at }
  const error = standsAlone(passed) ? namingError(context, entry) : undefined
  if (error !== undefined) return Result.fail(error)
  return Result.succeed({ entry, detectedFrom: detached ? undefined : above?.detectedFrom, notes: above?.notes ?? [] })
}

const planCron = (context: Context, pin: Entry): Planned => {
  const main = planMain(context, entryOfPin(undefined))
  const fallbacks = Result.match(main, {
    onSuccess: (plan) => plan.fallbacks,
    onFailure: () => declared(context, context.config.fallbacks, undefined, "model").fallbacks
  })
  return Result.map(ownPrimary(context, context.config.cron, pin, main), (primary) => ({
    ...primary,
    fallbacks: isPinned(pin) ? [] : fallbacks,
    policy: followsMain
  }))
}

const planDelegate = (context: Context, pin: Entry, parent: Planned): Planned => {
  const { entry, fallbacks: own } = context.config.delegation
  const above = Result.getOrUndefined(parent)
  const inherited = { fallbacks: isPinned(pin) || isPinned(entry) ? [] : (above?.fallbacks ?? []), notes: [] }
  const { fallbacks, notes } =
    own === undefined ? inherited : declared(context, own.map(unnumbered), above?.entry, "model")
  return Result.map(ownPrimary(context, entry, pin, parent), (primary) => ({
    ...primary,
    fallbacks,
    policy: followsMain,
    notes: [...primary.notes, ...notes]
  }))
}

const unnumbered = (entry: Entry): Entry => ({ ...entry, position: undefined })

const planTask = (context: Context, task: string, pin: Entry, parent: Planned): Planned => {
  const { entry = blankEntry(`auxiliary.${task}`), fallbacks: list = [] } = context.config.tasks.get(task) ?? {}
  const above = Result.getOrUndefined(parent)
  const purpose = task === "vision" ? "vision" : "task"
  const forTask = (given: Entry): Entry =>
    given.provider === undefined || isMainName(given.provider) ? given : { ...given, purpose }
  const own = declared(context, list.map(unnumbered).map(forTask), above?.entry, "provider")
  const primary = Result.map(ownPrimary(context, forTask(entry), forTask(pin), parent), (found) => ({
    ...found,
    notes: [...found.notes, ...own.notes]
  }))
  if ([pin, entry].some((given) => isRouted(spellOut(context, given)))) {
    return Result.map(primary, (found) => ({
      ...found,
      fallbacks: own.fallbacks,
      last: above?.entry,
      policy: { type: "explicit", task }
    }))
  }
  const mainFallbacks = above?.fallbacks ?? declared(context, context.config.fallbacks, undefined, "model").fallbacks
  const fallbacks = [...own.fallbacks, ...mainFallbacks]
  const isChosen = above === undefined ? isMainChosen(context) : above.detectedFrom === undefined
  const mayDiscover =
    !isChosen && list.length + context.config.fallbacks.length === 0 && !isPinned(pin) && !isPinned(entry)
  const discovered = mayDiscover ? discover(context, purpose, above?.entry) : []
  // With no main model to be had, what is declared or discovered stands alone.
  const [first, ...rest] = discovered.length > 0 ? discovered : above === undefined && !isChosen ? fallbacks : []
  if (first !== undefined) {
    return Result.succeed({
      entry: first,
      fallbacks: rest,
      notes: own.notes,
      policy: { type: mayDiscover ? "discovery" : "auto", task }
    })
  }
  return Result.map(primary, (found) => ({ ...found, fallbacks, policy: { type: "auto", task } }))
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
