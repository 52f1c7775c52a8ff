import { type Entry, hasOwnKey, keyFields } from "../config/config.ts"
import { overlay, without } from "../config/entries.ts"
import { ModelSettings } from "../config/schema.ts"
import { apiModeForModel } from "../providers/rules.ts"
import { addressOf } from "./address.ts"
import type { Context } from "./context.ts"
import { isMainName, nameOf, spellOut, targetOf } from "./names.ts"

/** What was said of one model says nothing of another. Timeouts describe the server, and stay. */
const ofOneModel = Object.keys(ModelSettings.fields).filter((key) => !key.endsWith("_seconds"))

/** Whether an entry says where it goes. A field that could not be read counts, so that nothing stands in for it. */
export const isRouted = ({ provider, base_url, faults }: Entry): boolean =>
  (provider ?? base_url ?? faults.provider ?? faults.base_url) !== undefined

/** Whether an entry asks for a route of its own. */
export const isPinned = (entry: Entry): boolean => isRouted(entry) || (entry.model ?? entry.faults.model) !== undefined

const identity = (context: Context, entry: Entry): string | undefined => {
  const target = targetOf(context, entry)
  return target && `${target.type}:${nameOf(target)}`
}

const isCustom = (context: Context, entry: Entry): boolean => targetOf(context, entry)?.type === "custom"

/** Whether the entry is on the parent's endpoint: it names none, or `main`, or the same provider with no more said. */
const staysWith = (context: Context, entry: Entry, parent: Entry): boolean => {
  if (entry.faults.provider !== undefined || entry.faults.base_url !== undefined) return false
  const unnamed = entry.provider === undefined || isMainName(entry.provider)
  if (entry.base_url !== undefined) {
    const url = addressOf(entry.base_url)?.baseUrl
    const isPlain =
      unnamed || (entry.provider?.toLowerCase() === "custom" && !hasOwnKey(entry) && isCustom(context, parent))
    return isPlain && url !== undefined && url === addressOf(parent.base_url)?.baseUrl
  }
  const name = unnamed ? undefined : identity(context, entry)
  return unnamed || (name !== undefined && name === identity(context, parent) && !hasOwnKey(entry))
}

/**
 * An entry, with what it leaves unsaid taken from its parent if it stays on the parent's endpoint. An entry that goes
 * anywhere else takes nothing, the parent's key least of all.
 */
export const inherit = (context: Context, written: Entry, parent: Entry | undefined): Entry => {
  const entry = spellOut(context, written)
  const unnamed = isMainName(entry.provider) ? without(entry, ["provider"]) : entry
  if (parent === undefined) {
    const fault = `${entry.at} stands on the main model, and none is chosen. Set model.provider.`
    return isRouted(unnamed) ? unnamed : { ...entry, provider: "main", faults: { ...entry.faults, provider: fault } }
  }
  if (!staysWith(context, entry, parent)) return unnamed
  const model = entry.model !== parent.model ? entry.model : undefined
  const target = targetOf(context, parent)
  const modeFollowsModel =
    target?.type === "profile" && [model, parent.model].some((id) => id && apiModeForModel(target.profile, id))
  const wantsCheapModel =
    entry.purpose !== undefined && target?.type === "profile" && target.profile.aux_model !== undefined
  const lower = without(parent, [
    ...(wantsCheapModel ? ["model", ...ofOneModel] : []),
    "position",
    "timeout",
    ...(model === undefined ? [] : [...ofOneModel, ...(modeFollowsModel ? ["api_mode"] : [])]),
    ...(hasOwnKey(entry) ? keyFields : [])
  ])
  return overlay(lower, without(unnamed, ["base_url", "urlGivenIn"]))
}

/** A side task needs only a provider, even one that has no model to offer. */
const lacksModels = (context: Context, entry: Entry): boolean => {
  const target = entry.purpose && targetOf(context, entry)
  if (target === undefined || target.settings?.model !== undefined || target.settings?.models.size) return false
  return target.type !== "profile" || (target.profile.aux_model ?? target.profile.default_model) === undefined
}

/** A URL moves the parent's model to another server, whereas a provider has models of its own. */
export const withModelOf = (context: Context, entry: Entry, parent: Entry | undefined): Entry =>
  entry.model === undefined && ((entry.provider?.toLowerCase() ?? "custom") === "custom" || lacksModels(context, entry))
    ? { ...entry, model: parent?.model, origin: { ...entry.origin, model: parent?.origin.model } }
    : entry
