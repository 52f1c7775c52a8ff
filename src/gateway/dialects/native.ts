import type { ApiMode } from "../../core/api-mode.ts"
import type { JsonObject } from "../../core/json.ts"
import type { Finish } from "../../core/reply.ts"
import type { Native, Opaque } from "../../core/request.ts"
import { asObject, merge } from "../../protocols/json.ts"
import { unknownFields } from "../../protocols/reading/unknown.ts"
import type { ClientHeaders, Wire } from "./dialect.ts"

/** Carries what Locum does not know between a client and a provider of one protocol. */
export interface Passthrough {
  /** Picks an object's fields other than nulls and these, whose names are parted by spaces. */
  readonly beyond: (known: string) => (source: JsonObject) => Native | undefined
  readonly opaque: (fields: JsonObject) => Opaque
  /** The fields that a provider sent, if it speaks this protocol. */
  readonly own: (native: Native | undefined) => JsonObject | undefined
  /** Locum's counts, on top of the provider's whole `usage` if it speaks this protocol. */
  readonly usage: (finish: Finish, counts: Wire | null | undefined) => Wire | null | undefined
}

export const passthrough = (protocol: ApiMode): Passthrough => ({
  beyond: (known) => unknownFields(protocol, known),
  opaque: (fields) => ({ type: "opaque", native: { protocol, fields } }),
  own: (native) => (native?.protocol === protocol ? native.fields : undefined),
  usage: ({ native }, counts) => {
    const given = native?.protocol === protocol ? asObject(native.fields.usage) : undefined
    return given && counts ? merge<Wire>(given, counts) : counts
  }
})

export const headersMatching = (headers: ClientHeaders, names: RegExp): Record<string, string> | undefined => {
  let found: Record<string, string> | undefined
  for (const name in headers) {
    const value = headers[name]
    if (typeof value === "string" && names.test(name)) (found ??= {})[name] = value
  }
  return found
}
