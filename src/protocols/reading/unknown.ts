import type { ApiMode } from "../../core/api-mode.ts"
import type { JsonObject } from "../../core/json.ts"
import type { Native } from "../../core/request.ts"

/** Picks out the fields of an object that are not among the known ones, and are not null. */
export const unknownFields = (protocol: ApiMode, known: string): ((object: JsonObject) => Native | undefined) => {
  const names = new Set(known.split(" "))
  return (object) => {
    const entries = Object.entries(object).filter(([name, value]) => value !== null && !names.has(name))
    return entries.length > 0 ? { protocol, fields: Object.fromEntries(entries) } : undefined
  }
}
