import type { ApiMode } from "../core/api-mode.ts"
import type { NativeRequest, Part, Request } from "../core/request.ts"

/** Something in a request that cannot be translated, and that the answer cannot do without. */
export interface Binding {
  readonly protocol: ApiMode
  /** Why a route of another protocol is skipped. */
  readonly reason: string
}

const bound = (protocol: ApiMode, what: string): Binding => ({
  protocol,
  reason: `only ${protocol} can carry the request's ${what}`
})

/** Whatever a user or a tool sent is content. A reference to a deferred tool is not, as other protocols get them all. */
const isSentContent = (type: unknown) => type !== "tool_reference"

/** The vendor's own blocks are its working notes, apart from the summary that stands for earlier turns. */
const isVendorContent = (type: unknown) => type === "compaction"

const boundPart = (parts: ReadonlyArray<Part>, isContent: (type: unknown) => boolean): Binding | undefined => {
  for (const part of parts) {
    if (part.type === "opaque" && isContent(part.native.fields.type)) {
      return bound(part.native.protocol, `${String(part.native.fields.type)} block`)
    }
    const inner = part.type === "tool-result" ? boundPart(part.content, isContent) : undefined
    if (inner) return inner
  }
  return undefined
}

/** Tools that the client runs but the vendor defines. An agent cannot work without them, as it can without a search. */
const CLIENT_RUN = /^(?:bash|text_editor|memory|computer|browser|local_shell|shell|apply_patch)(?:_|$)/

const boundTool = (
  { tools: functions, toolChoice }: Request,
  { protocol, fields, tools = [] }: NativeRequest
): Binding | undefined => {
  const needed = tools.find(
    ({ type, name }) =>
      CLIENT_RUN.test(String(type)) ||
      (typeof toolChoice === "object" ? toolChoice.name === name : toolChoice === "required" && !functions)
  )
  if (needed) return bound(protocol, `${String(needed.type)} tool`)
  return fields.tool_choice === undefined ? undefined : bound(protocol, "tool_choice")
}

export const bindingOf = (request: Request): Binding | undefined => {
  for (const { role, parts } of request.messages) {
    const binding = boundPart(parts, role === "user" || role === "tool" ? isSentContent : isVendorContent)
    if (binding) return binding
  }
  return request.native?.tools && boundTool(request, request.native)
}
