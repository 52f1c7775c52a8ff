import type { ApiMode } from "../../core/api-mode.ts"
import type { Json, JsonObject } from "../../core/json.ts"
import type { Native } from "../../core/request.ts"

/** Picks out the fields of an object that are not among the known ones, and are not null. */
export const unknownFields = (protocol: ApiMode, known: string): ((object: JsonObject) => Native | undefined) => {
  const names = new Set(known.split(" "))
  return (object) => {
    let fields: Record<string, Json> | undefined
    for (const name in object) {
      const value = names.has(name) || name === "__proto__" ? null : object[name]
      if (value !== null && value !== undefined) (fields ??= {})[name] = value
    }
    return fields && { protocol, fields }
  }
}
