import * as Acp from "@agentclientprotocol/sdk"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Writable } from "node:stream"
import { ReadableStream } from "node:stream/web"
import { classify } from "../../classify/index.ts"
import type { Command } from "../../core/command.ts"
import type { Effort } from "../../core/effort.ts"
import type { Failure } from "../../core/failure.ts"
import { version } from "../../core/version.ts"
import { type Child, GRACE, startChild } from "./child.ts"

const AUTH_REQUIRED = -32000

/** The HTTP status that says the same as an error code: invalid params, and the draft's quota and overload. */
const statuses: Readonly<Record<number, number>> = { [-32602]: 400, [-32003]: 402, [-32004]: 529 }

/** One session with an agent that was started for it. */
export interface Session {
  readonly takes: Acp.PromptCapabilities
  /** Starts the turn. It is cancelled if the scope closes first. */
  readonly prompt: (blocks: Array<Acp.ContentBlock>) => Effect.Effect<void, never, Scope.Scope>
  readonly next: Effect.Effect<Acp.ActiveSessionMessage, Failure>
}

interface SessionOptions {
  /** The agent's name, as in `acp://copilot`. */
  readonly name: string
  readonly command: Command
  /** Absent to leave the choice to the agent. */
  readonly model: string | undefined
  readonly effort: Effort | undefined
}

/** With no file or terminal handlers, the SDK answers such requests with "method not found". */
const client = () =>
  Acp.client({ name: "locum" }).onRequest(Acp.methods.client.session.requestPermission, ({ params }) => {
    // A rejection lets the agent go on in words, where some take `cancelled` to end the turn.
    const reject = params.options.find((option) => option.kind === "reject_once")
    return { outcome: reject ? { outcome: "selected", optionId: reject.optionId } : { outcome: "cancelled" } }
  })

/** Agents read their working folder without asking, so theirs holds nothing. */
const emptyFolder = Effect.acquireRelease(
  Effect.tryPromise({
    try: () => mkdtemp(join(tmpdir(), "locum-acp-")),
    catch: (cause): Failure => ({ kind: "transient", cause: "connection", message: String(cause) })
  }),
  (folder) => Effect.ignore(Effect.tryPromise(() => rm(folder, { recursive: true, force: true })))
)

const explain = Effect.fnUntraced(function* (cause: unknown, child: Child, program: string): Effect.fn.Return<Failure> {
  if (cause instanceof Acp.RequestError) {
    const details = cause.data === undefined ? "" : ` ${JSON.stringify(cause.data)}`
    const message = child.scrub(cause.message + details)
    if (cause.code === AUTH_REQUIRED) return { kind: "auth", message: `Run "${program}" and log in: ${message}` }
    const body = JSON.stringify({ error: { message, code: statuses[cause.code] } })
    return classify({ status: 200, body, now: yield* Clock.currentTimeMillis })
  }
  const obituary = yield* Effect.timeoutOption(
    Effect.promise(() => child.obituary),
    GRACE
  )
  const what = Option.getOrElse(obituary, () => `stopped answering (${String(cause)})`)
  return { kind: "transient", cause: "connection", message: child.scrub(`"${program}" ${what}`) }
})

const choices = (options: ReadonlyArray<Acp.SessionConfigOption> | null | undefined, category: string) => {
  const option = options?.find((candidate) => candidate.category === category)
  if (option?.type !== "select") return undefined
  const values = option.options.flatMap((entry) => ("group" in entry ? entry.options : [entry]))
  return { configId: option.id, values: values.map(({ value }) => value) }
}

export const openSession = Effect.fnUntraced(function* ({
  name,
  command,
  model,
  effort
}: SessionOptions): Effect.fn.Return<Session, Failure, Scope.Scope> {
  const cwd = yield* emptyFolder
  const child = yield* startChild(name, command)
  const { stdin, stdout } = child.process
  const { agent } = yield* Effect.acquireRelease(
    Effect.sync(() => client().connect(Acp.ndJsonStream(Writable.toWeb(stdin), ReadableStream.from(stdout)))),
    (connection) => Effect.sync(() => connection.close())
  )
  const ask = <A>(send: () => Promise<A>): Effect.Effect<A, Failure> =>
    Effect.catch(Effect.tryPromise({ try: send, catch: (cause) => ({ cause }) }), ({ cause }) =>
      Effect.flip(explain(cause, child, command.program))
    )

  const hello = yield* ask(() =>
    agent.request(Acp.methods.agent.initialize, {
      protocolVersion: Acp.PROTOCOL_VERSION,
      clientInfo: { name: "locum", version },
      clientCapabilities: { fs: { readTextFile: false, writeTextFile: false }, terminal: false }
    })
  )
  // The SDK does not check replies against their types.
  if (hello?.protocolVersion !== Acp.PROTOCOL_VERSION) {
    const message = `"${command.program}" does not speak version ${Acp.PROTOCOL_VERSION} of the Agent Client Protocol.`
    return yield* Effect.fail<Failure>({ kind: "not_found", message })
  }

  const session = yield* ask(() => agent.buildSession(cwd).start())
  const { sessionId } = session
  const choose = (configId: string, value: string) =>
    agent.request(Acp.methods.agent.session.setConfigOption, { sessionId, configId, value })

  const unknownModel = yield* ask(async () => {
    let options = session.newSessionResponse.configOptions
    const models = choices(options, "model")
    if (model !== undefined && models !== undefined) {
      if (!models.values.includes(model)) return `The agent has no model ${model}. It has ${models.values.join(", ")}.`
      options = (await choose(models.configId, model)).configOptions
    }
    const levels = choices(options, "thought_level")
    if (effort !== undefined && levels?.values.includes(effort)) await choose(levels.configId, effort)
    return undefined
  })
  if (unknownModel !== undefined) return yield* Effect.fail<Failure>({ kind: "not_found", message: unknownModel })

  return {
    takes: hello.agentCapabilities?.promptCapabilities ?? {},
    prompt: (blocks) =>
      Effect.suspend(() => {
        let running = true
        const ended = () => (running = false)
        const turn = session.prompt(blocks).then(ended, ended)
        const cancel = Effect.tryPromise(() =>
          agent.notify(Acp.methods.agent.session.cancel, { sessionId }).then(() => turn)
        )
        return Effect.addFinalizer(() => (running ? Effect.ignore(Effect.timeoutOption(cancel, GRACE)) : Effect.void))
      }),
    next: ask(() => session.nextUpdate())
  }
})
