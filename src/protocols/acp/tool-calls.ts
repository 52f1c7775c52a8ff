import * as Schema from "effect/Schema"
import { parseObject } from "../../core/json.ts"
import { keepDigits } from "../../core/long-integers.ts"
import type { ReplySink } from "../protocol.ts"

const OPEN = "<tool_call>"
const CLOSE = "</tool_call>"
/** How far into a call its name is looked for while it is still arriving. */
const HEAD = 256

const isCall = Schema.is(
  Schema.Struct({
    name: Schema.NonEmptyString,
    arguments: Schema.optional(Schema.Union([Schema.String, Schema.Record(Schema.String, Schema.Json)]))
  })
)

type State = "text" | "opened" | "call" | "closing"

export interface CallReader {
  readonly feed: (chunk: string) => void
  /** Hands on held text. Returns the tool's name if a call was cut or malformed. */
  readonly end: () => string | undefined
}

/**
 * Parts an agent's text from its `<tool_call>` blocks, wherever the chunks break. A call ends where its JSON object
 * does, so that a closing tag inside an argument is only text.
 */
export const readCalls = (reply: Pick<ReplySink, "text" | "toolProgress" | "toolCall">): CallReader => {
  let state: State = "text"
  let unread = ""
  /** The opening tag and its white space, or the call's JSON so far. */
  let held = ""
  let head = ""
  let depth = 0
  let inString = false
  let escaped = false
  let broken: string | undefined

  const take = (length: number): string => {
    const taken = unread.slice(0, length)
    unread = unread.slice(length)
    return taken
  }
  const takeSpace = () => take(unread.length - unread.trimStart().length)
  const toolName = () => /"name"\s*:\s*"([^"]+)"/.exec(head)?.[1] ?? "a tool"

  /** The length of `unread` that completes the object, if it does. */
  const objectEnd = (): number | undefined => {
    for (let at = 0; at < unread.length; at++) {
      const character = unread[at]
      if (escaped) escaped = false
      else if (character === '"') inString = !inString
      else if (inString) escaped = character === "\\"
      else if (character === "{") depth++
      else if (character === "}" && --depth === 0) return at + 1
    }
    return undefined
  }

  /** Each reads what it can, and says whether the next state has more to do. */
  const steps: Record<State, () => boolean> = {
    text: () => {
      const open = unread.indexOf(OPEN)
      if (open === -1) {
        const last = unread.lastIndexOf("<")
        reply.text(take(last !== -1 && OPEN.startsWith(unread.slice(last)) ? last : unread.length))
        return false
      }
      reply.text(take(open))
      held = take(OPEN.length)
      state = "opened"
      return true
    },
    opened: () => {
      held += takeSpace()
      if (unread === "") return false
      state = unread.startsWith("{") ? "call" : "text"
      if (state === "text") reply.text(held)
      held = head = ""
      return true
    },
    call: () => {
      const end = objectEnd()
      const piece = take(end ?? unread.length)
      held += piece
      head += piece.slice(0, HEAD - head.length)
      reply.toolProgress(toolName())
      if (end === undefined) return false
      const call = keepDigits(parseObject(held), held)
      if (isCall(call)) reply.toolCall({ name: call.name, input: call.arguments ?? {} })
      else broken ??= toolName()
      state = "closing"
      return true
    },
    closing: () => {
      takeSpace()
      if (unread.startsWith(CLOSE)) take(CLOSE.length)
      else if (CLOSE.startsWith(unread)) return false
      else state = "text"
      return true
    }
  }

  return {
    feed: (chunk) => {
      unread += chunk
      while (steps[state]());
    },
    end: () => {
      if (state === "text") reply.text(unread)
      return broken ?? (state === "opened" ? "a tool" : state === "call" ? toolName() : undefined)
    }
  }
}
