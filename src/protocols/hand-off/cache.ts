import type { JsonObject } from "../../core/json.ts"
import type { Native, Part, Tool } from "../../core/request.ts"
import { merge } from "../json.ts"
import type { Fitting } from "./dialect.ts"
import type { History } from "./history.ts"

type Markable = Part | Tool | { readonly native?: Native | undefined }

export const cacheMarkerOf = (item: Markable): JsonObject[string] | undefined =>
  "native" in item ? item.native?.fields.cache_control : undefined

const isMarked = (item: Markable): boolean =>
  cacheMarkerOf(item) !== undefined || ("content" in item && item.content.some(isMarked))

/**
 * Marks the last tool, the system prompt and the last message as ends of a cacheable prefix, unless the client has
 * placed markers of its own: there may be four at most. `others` are the other places where it may have.
 */
export const markCache = (
  { system, turns }: History,
  tools: Array<Tool>,
  others: ReadonlyArray<JsonObject>,
  { dialect, target }: Fitting
): void => {
  if (
    others.some((fields) => fields.cache_control !== undefined) ||
    tools.some(isMarked) ||
    system.parts.some(isMarked) ||
    turns.some((turn) => isMarked(turn) || turn.parts.some(isMarked))
  ) {
    return
  }
  const cache_control = target.cacheTtl === "1h" ? { type: "ephemeral", ttl: "1h" } : { type: "ephemeral" }
  const markLast = (items: Array<Markable>) => {
    const last = items.at(-1)
    if (last === undefined || ("type" in last && last.type === "opaque")) return
    items[items.length - 1] = merge(last, { native: { protocol: dialect.protocol, fields: { cache_control } } })
  }
  markLast(tools)
  markLast(system.parts)
  markLast(turns.findLast((turn) => turn.role === "user" || turn.role === "tool")?.parts ?? [])
}
