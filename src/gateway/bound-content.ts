import type { Native, Part, Request } from "../core/request.ts"
import type { Call } from "../failover/Failover.ts"

/** Blocks that hold the user's own content in a form that only the vendor can open, such as a file's id. */
const CONTENT_TYPES = new Set<unknown>([
  "file",
  "image",
  "document",
  "input_file",
  "input_image",
  "search_result",
  "compaction"
])

const boundIn = (parts: ReadonlyArray<Part>): Native | undefined => {
  for (const part of parts) {
    if (part.type === "opaque" && CONTENT_TYPES.has(part.native.fields.type)) return part.native
    const inner = part.type === "tool-result" ? boundIn(part.content) : undefined
    if (inner) return inner
  }
  return undefined
}

/** Also skips the routes that would have to answer without part of the request. */
export const keepingContent = ({ messages }: Request, exclude: Call["exclude"]): Call["exclude"] => {
  for (const { parts } of messages) {
    const bound = boundIn(parts)
    if (bound === undefined) continue
    const reason = `the request has a ${String(bound.fields.type)} block that only ${bound.protocol} can carry`
    return (route) => (route.apiMode === bound.protocol ? exclude?.(route) : reason)
  }
  return exclude
}
