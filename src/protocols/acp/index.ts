import type { SessionUpdate } from "@agentclientprotocol/sdk"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Failure } from "../../core/failure.ts"
import type { FinishReason } from "../../core/reply.ts"
import type { AgentProtocol, ReplySink } from "../protocol.ts"
import { offeredTools, renderPrompt } from "./prompt.ts"
import { openSession } from "./session.ts"
import { type CallReader, readCalls } from "./tool-calls.ts"

const finishReasons = new Map<string, FinishReason>([
  ["end_turn", "stop"],
  ["max_tokens", "length"],
  ["max_turn_requests", "length"],
  ["refusal", "content_filter"]
])

const Count = Schema.optional(Schema.NullOr(Schema.Finite))

/** Token counts are a draft part of the protocol, which the SDK's stable types leave out. */
const decodeUsage = Schema.decodeUnknownOption(
  Schema.Struct({
    usage: Schema.Struct({
      totalTokens: Count,
      inputTokens: Count,
      outputTokens: Count,
      thoughtTokens: Count,
      cachedReadTokens: Count,
      cachedWriteTokens: Count
    })
  })
)

const readUsage = (response: unknown, reply: ReplySink): void => {
  const usage = Option.getOrUndefined(decodeUsage(response))?.usage
  if (usage === undefined) return
  const cached = (usage.cachedReadTokens ?? 0) + (usage.cachedWriteTokens ?? 0)
  const thought = usage.thoughtTokens ?? 0
  // Agents differ in whether input and output include these. The total shows which were counted apart.
  const surplus = (usage.totalTokens ?? 0) - (usage.inputTokens ?? 0) - (usage.outputTokens ?? 0)
  const including = (count: number | null | undefined, part: number) =>
    typeof count === "number" ? count + (surplus === part || surplus === cached + thought ? part : 0) : undefined
  reply.usage({
    input: including(usage.inputTokens, cached),
    output: including(usage.outputTokens, thought),
    reasoning: usage.thoughtTokens ?? undefined,
    cacheRead: usage.cachedReadTokens ?? undefined,
    cacheWrite: usage.cachedWriteTokens ?? undefined
  })
}

const readUpdate = (update: SessionUpdate, text: CallReader, reply: ReplySink): void => {
  if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") text.feed(update.content.text)
  if (update.sessionUpdate === "agent_thought_chunk" && update.content.type === "text") {
    reply.reasoning(update.content.text)
  }
  if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD") {
    reply.usage({ cost: update.cost.amount })
  }
}

const invalid = (message: string) => Effect.fail<Failure>({ kind: "transient", cause: "invalid_reply", message })

/** A model behind an Agent Client Protocol agent. Each call starts its own process, so no state passes between calls. */
export const acp: AgentProtocol = {
  type: "agent",
  converse: Effect.fnUntraced(function* ({ request, target, command, reply, flush }) {
    const name = /^acp:\/\/([\w-]+)/i.exec(target.baseUrl)?.[1] ?? "acp"
    const session = yield* openSession({
      name,
      command,
      model: target.model === `${name}-acp` ? undefined : target.model,
      effort: request.effort ?? target.effort
    })
    yield* session.prompt(yield* Effect.fromResult(renderPrompt(request, session.takes)))

    const text: CallReader =
      offeredTools(request).length > 0 ? readCalls(reply) : { feed: (chunk) => reply.text(chunk), end: () => undefined }
    let message = yield* session.next
    while (message.kind !== "stop") {
      readUpdate(message.update, text, reply)
      yield* flush
      message = yield* session.next
    }

    const brokenCall = text.end()
    const reason = finishReasons.get(message.stopReason)
    if (reason === undefined) return yield* invalid(`The agent ended its turn early (${message.stopReason}).`)
    if (reason === "stop" && brokenCall !== undefined) {
      return yield* invalid(`The agent's call to ${brokenCall} was cut or malformed.`)
    }
    readUsage(message.response, reply)
    reply.finish({ reason, nativeReason: message.stopReason })
    yield* flush
  }, Effect.scoped)
}
