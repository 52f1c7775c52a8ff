import type { Native, Opaque } from "../../core/request.ts"
import { isEmpty, merge, omit } from "../json.ts"
import type { Fitting } from "./dialect.ts"

/** A client's own fields, if they are for this protocol, less any cache marker that the route would reject. */
export const fitNative = (native: Native | undefined, fitting: Fitting): Native | undefined => {
  const { dialect, traits, note } = fitting
  if (native === undefined || isEmpty(native.fields)) return undefined
  if (native.protocol !== dialect.protocol) {
    for (const field of Object.keys(native.fields)) note(`${field} left out`)
    return undefined
  }
  if (native.fields.cache_control === undefined || (traits.cache_markers ?? dialect.takesCacheMarkers)) return native
  note("cache_control left out")
  return fitNative({ ...native, fields: omit(native.fields, "cache_control") }, fitting)
}

export const withFittedNative = <A extends { readonly native?: Native | undefined }>(item: A, fitting: Fitting): A =>
  item.native === undefined ? item : { ...item, native: fitNative(item.native, fitting) }

/** Puts a client's own fields back on a rendered block. */
export const withNative = <A extends object>(wire: A, source: { readonly native?: Native | undefined }): A =>
  merge(wire, source.native?.fields)

/** A block that came in this very protocol, so it has the type of its neighbours. */
export const verbatim = <A>(part: Pick<Opaque, "native">): A => part.native.fields as A
