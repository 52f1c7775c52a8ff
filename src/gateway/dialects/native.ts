import type { ApiMode } from "../../core/api-mode.ts"
import type { JsonObject } from "../../core/json.ts"
import type { Native, Opaque } from "../../core/request.ts"
import { unknownFields } from "../../protocols/reading/unknown.ts"
import type { ClientHeaders } from "./dialect.ts"

/** Carries what Locum does not know between a client and a provider of one protocol. */
export interface Passthrough {
  /** Picks an object's fields other than nulls and these, whose names are parted by spaces. */
  readonly beyond: (known: string) => (source: JsonObject) => Native | undefined
  readonly opaque: (fields: JsonObject) => Opaque
  /** The fields that a provider sent, if it speaks this protocol. */
  readonly own: (native: Native | undefined) => JsonObject | undefined
}

export const passthrough = (protocol: ApiMode): Passthrough => ({
  beyond: (known) => unknownFields(protocol, known),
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
