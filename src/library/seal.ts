import * as Predicate from "effect/Predicate"
import type { Seal } from "../core/request.ts"

/** A seal as a response part's `metadata`, which Effect carries into the next prompt as that part's `options`. */
export const metadataOf = (seal: Seal | undefined): { readonly locum?: Record<string, string> } => {
  if (seal === undefined) return {}
  return { locum: seal.data === undefined ? { origin: seal.origin } : { origin: seal.origin, data: seal.data } }
}

export const sealOf = ({ locum }: { readonly [provider: string]: unknown }): Seal | undefined =>
  Predicate.isObject(locum) && Predicate.isString(locum.origin)
    ? { origin: locum.origin, data: Predicate.isString(locum.data) ? locum.data : undefined }
    : undefined
