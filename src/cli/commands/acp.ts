import * as Acp from "@agentclientprotocol/sdk"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import { randomUUID } from "node:crypto"
import { Writable } from "node:stream"
import { ReadableStream } from "node:stream/web"
import type { LocumError } from "../../core/errors.ts"
import type { FinishReason } from "../../core/reply.ts"
import type { Media, Text } from "../../core/request.ts"
import { version } from "../../core/version.ts"
import type { Runtime } from "../../runtime/layer.ts"
import type { Answer, Reader } from "../chat/answer.ts"
import { Conversation } from "../chat/conversation.ts"
import type { Expected } from "../failure.ts"
import type * as flags from "../flags.ts"
import { withRuntime } from "../runtime.ts"
import { pinOf } from "../selector.ts"

const INTERNAL_ERROR = -32603
const { agent, client } = Acp.methods

interface Session {
  readonly conversation: Conversation
  turn?: Fiber.Fiber<Answer, LocumError>
}

const stopReasons: Partial<Record<FinishReason, Acp.StopReason>> = { length: "max_tokens", content_filter: "refusal" }

const partOf = (block: Acp.ContentBlock): Text | Media => {
  if (block.type === "text") return { type: "text", text: block.text }
  if (block.type === "resource_link") return { type: "text", text: `[${block.name}](${block.uri})` }
  if (block.type !== "resource") return { type: "media", mediaType: block.mimeType, data: block.data }
  const { resource } = block
  return "text" in resource
    ? { type: "text", text: `<file uri=${JSON.stringify(resource.uri)}>\n${resource.text}\n</file>` }
    : { type: "media", mediaType: resource.mimeType ?? "application/octet-stream", data: resource.blob }
}

const responseOf = (exit: Exit.Exit<Answer, LocumError>): Acp.PromptResponse => {
  if (Exit.isSuccess(exit)) {
    const { reason, provider, model } = exit.value.finish
    return { stopReason: stopReasons[reason] ?? "end_turn", _meta: { locum: { provider, model } } }
  }
  if (Cause.hasInterruptsOnly(exit.cause)) return { stopReason: "cancelled" }
  throw new Acp.RequestError(INTERNAL_ERROR, Cause.prettyErrors(exit.cause)[0]?.message ?? "The call failed.")
}

/** Standard output carries the protocol, so notices go to standard error, which editors keep as a log. */
const serveEditor = Effect.fnUntraced(function* (input: flags.Input<typeof flags.acp>) {
  const fork = yield* FiberSet.makeRuntime<Runtime>()
  const sessions = new Map<string, Session>()
  const stop = async (session: Session | undefined) => {
    if (session?.turn !== undefined) await Effect.runPromise(Fiber.interrupt(session.turn))
  }

  const connection = Acp.agent({ name: "locum" })
    .onRequest(agent.initialize, () => ({
      protocolVersion: Acp.PROTOCOL_VERSION,
      agentInfo: { name: "locum", version },
      agentCapabilities: { promptCapabilities: { image: true, embeddedContext: true } }
    }))
    .onRequest(agent.session.new, () => {
      const sessionId = randomUUID()
      sessions.set(sessionId, { conversation: new Conversation({ role: "main", pin: pinOf(input) }, input.reasoning) })
      return { sessionId }
    })
    .onNotification(agent.session.cancel, ({ params }) => stop(sessions.get(params.sessionId)))
    .onRequest(agent.session.prompt, async ({ params: { sessionId, prompt }, client: editor, signal }) => {
      const session = sessions.get(sessionId)
      if (session === undefined) throw Acp.RequestError.invalidParams({ sessionId }, "There is no such session.")
      const send = (sessionUpdate: "agent_message_chunk" | "agent_thought_chunk") => (text: string) =>
        Effect.ignore(
          Effect.tryPromise(() =>
            editor.notify(client.session.update, {
              sessionId,
              update: { sessionUpdate, content: { type: "text", text } }
            })
          )
        )
      const reader: Reader = {
        text: send("agent_message_chunk"),
        reasoning: send("agent_thought_chunk"),
        notice: (text) => send("agent_message_chunk")(`\n\n_${text}_\n\n`)
      }
      const previous = session.turn === undefined ? Effect.void : Fiber.interrupt(session.turn)
      const turn = fork(Effect.andThen(previous, session.conversation.say(prompt.map(partOf), reader)), { signal })
      session.turn = turn
      return responseOf(await Effect.runPromise(Fiber.await(turn)))
    })
    .connect(Acp.ndJsonStream(Writable.toWeb(process.stdout), ReadableStream.from(process.stdin)))
  yield* Effect.promise(() => connection.closed)
}, Effect.scoped)

export const acp = (input: flags.Input<typeof flags.acp>): Effect.Effect<void, Expected> =>
  withRuntime(serveEditor(input), { home: input.home })
