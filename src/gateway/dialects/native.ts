import type { ApiMode } from "../../core/api-mode.ts"
import type { Json, JsonObject } from "../../core/json.ts"
import type { Native, Opaque } from "../../core/request.ts"
import type { ClientHeaders } from "./dialect.ts"

/** Carries what Locum does not know between a client and a provider of one protocol. */
export interface Passthrough {
  /** The fields of `source` other than the known ones and nulls, if there are any. */
  readonly rest: (source: JsonObject, known: ReadonlyArray<string>) => Native | undefined
  readonly opaque: (fields: JsonObject) => Opaque
  /** The fields that a provider sent, if it speaks this protocol. */
  readonly own: (native: Native | undefined) => JsonObject | undefined
}

export const passthrough = (protocol: ApiMode): Passthrough => ({
  rest: (source, known) => {
    let entries: Array<[string, Json]> | undefined
    for (const name in source) {
      const value = source[name]
      if (value !== undefined && value !== null && !known.includes(name)) (entries ??= []).push([name, value])
    }
    return entries && { protocol, fields: Object.fromEntries(entries) }
  },
  opaque: (fields) => ({ type: "opaque", native: { protocol, fields } }),
  own: (native) => (native?.protocol === protocol ? native.fields : undefined)
})

export const headersMatching = (headers: ClientHeaders, names: RegExp): Record<string, string> | undefined => {
  let found: Record<string, string> | undefined
  for (const name in headers) {
    const value = headers[name]
    if (typeof value === "string" && names.test(name)) (found ??= {})[name] = value
  }
  return found
}
