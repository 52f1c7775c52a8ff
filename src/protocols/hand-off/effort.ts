import { type Effort, efforts } from "../../core/effort.ts"
import type { Json, JsonObject } from "../../core/json.ts"
import type { Request } from "../../core/request.ts"
import type { Levels } from "../../providers/levels.ts"
import { asObject, merge, omit, omitWithin } from "../json.ts"
import type { EffortControl, Fitting } from "./dialect.ts"

/** The level itself, else the nearest weaker one, else the weakest. Reasoning is never turned off unasked. */
const clamp = (wanted: Effort, levels: Levels): Effort | undefined => {
  if (wanted in levels) return wanted
  const accepted = efforts.filter((level) => level !== "none" && level in levels)
  return accepted.findLast((level) => efforts.indexOf(level) < efforts.indexOf(wanted)) ?? accepted[0]
}

const settingOf = (fields: JsonObject, { field, key }: EffortControl): Json | undefined =>
  (key === undefined ? fields[field] : asObject(fields[field])?.[key]) ?? undefined

const isSet = (fields: JsonObject, control: EffortControl): boolean =>
  (control.shared ? settingOf(fields, control) : (fields[control.field] ?? undefined)) !== undefined

const isAccepted = (fields: JsonObject, control: EffortControl, levels: Levels): boolean => {
  const setting = settingOf(fields, control)
  return Object.values(levels).some(
    (level) => control.field in level && (setting === undefined || settingOf(level, control) === setting)
  )
}

const unset = (fields: JsonObject, { field, key = "", shared }: EffortControl): JsonObject =>
  shared ? omitWithin(fields, field, key) : omit(fields, field)

/** The client's own body fields, with reasoning set in a form that this route accepts. */
export const withEffort = (fields: JsonObject, request: Request, hasTools: boolean, fitting: Fitting): JsonObject => {
  const { dialect, target, traits, note } = fitting
  const forced = request.toolChoice === "required" || typeof request.toolChoice === "object"
  const imposed = hasTools
    ? (traits.effort_with_tools ?? (forced ? traits.effort_with_forced_tool : undefined))
    : undefined
  const known = traits.efforts
  const set = dialect.effortControls?.filter((control) => isSet(fields, control)) ?? []
  const accepted = known === undefined || set.every((control) => isAccepted(fields, control, known))
  if (set.length > 0 && accepted && imposed === undefined) return fields

  for (const { field } of set) note(`${field} worked out afresh`)
  const rest = set.reduce(unset, fields)
  const chosen = request.effort ?? target.effort
  const wanted = imposed ?? chosen ?? traits.default_effort
  if (wanted === undefined) return rest
  const levels = known ?? dialect.efforts ?? {}
  const level = clamp(wanted, levels)
  if (chosen !== undefined && level !== chosen) note(`effort ${chosen} ${level ? `sent as ${level}` : "left out"}`)
  return level === undefined ? rest : merge(levels[level] ?? {}, rest)
}
