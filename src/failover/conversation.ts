import { fingerprint } from "../core/fingerprint.ts"
import type { Message } from "../core/request.ts"
import type { Call } from "./Failover.ts"

export interface Conversation {
  readonly id: () => string
  /** No earlier call can have belonged to it. */
  readonly isNew: () => boolean
}

/** Unless the caller names it, a conversation is known by its opening, which later turns repeat. */
export const conversationOf = ({ conversation, request: { messages } }: Call): Conversation => {
  let id: string | undefined
  const firstReply = () => messages.findIndex(({ role }) => role === "assistant")
  const opening = () => (firstReply() < 0 ? messages : messages.slice(0, firstReply()))
  return {
    id: () => (id ??= fingerprint(conversation ?? opening().map(sketch).join("\n"), 32)),
    isNew: () => conversation === undefined && firstReply() < 0
  }
}

/** Enough of a message to tell it from others, without hashing a whole document. */
const sketch = ({ parts }: Message) =>
  parts
    .map((part) =>
      part.type === "text" ? `${part.text.length} ${part.text.slice(0, 200)} ${part.text.slice(-200)}` : ""
    )
    .join()
