import { randomUUID } from "node:crypto"
import type { Failure } from "../core/failure.ts"
import type { Headers } from "../core/http.ts"
import { parseObject } from "../core/json.ts"
import type { Block, Ending, ReplyEvent, Usage } from "../core/reply.ts"
import type { Native, ToolCall } from "../core/request.ts"
import { exactOf } from "../core/tool-arguments.ts"
import type { ReplySink } from "../protocols/protocol.ts"

/** What some routers send as the answer when their own upstream is down. */
const ROUTER_TIMEOUT = "Connect timeout, please try again later."

export const invalidReply = (message: string): Failure => ({ kind: "transient", cause: "invalid_reply", message })

export interface SinkContext {
  readonly origin: string
  readonly toolNames: ReadonlyMap<string, string> | undefined
  /** The request ended with a tool's result, after which a model may have nothing to add. */
  readonly afterToolResult: boolean
  readonly classify: (body: string, headers: Headers | undefined) => Failure
  readonly redact: (text: string) => string
}

/** Turns what a protocol reads into well-formed events, and judges whether they amount to an answer. */
export class Sink implements ReplySink {
  /** Set once the reply has ended, well or badly. */
  ending: Ending | undefined
  failure: Failure | undefined
  /** Why the model refused, if it did. */
  refusal: string | undefined
  /** Rises with every piece of output. Keep-alives leave it alone. */
  progress = 0

  readonly #context: SinkContext
  #events: Array<ReplyEvent> = []
  #open: Block | undefined
  #usage: Usage = {}
  /** The text so far, while it could still turn out to be blank or a router's excuse. */
  #doubtfulText = ""
  #hasAnswer = false
  readonly #callIds = new Set<string>()
  #unfinishedCall: string | undefined
  #brokenCall: string | undefined
  /** A call with no arguments at all is whole only if the token limit did not stop it there. */
  #blankCall: ToolCall | undefined

  constructor(context: SinkContext) {
    this.#context = context
  }

  get isOver(): boolean {
    return this.ending !== undefined || this.failure !== undefined
  }

  /** The events that are safe to hand on. */
  take(): Array<ReplyEvent> {
    if (!this.#hasAnswer && this.#doubtfulText !== "" && this.ending === undefined) return []
    const events = this.#events
    this.#events = []
    return events
  }

  /** Why a reply that stopped here is not whole. */
  cut(cause: Failure = invalidReply("the reply stopped before its end")): Failure {
    const tool = this.#unfinishedCall ?? this.#brokenCall ?? this.#blankCall?.name
    return tool === undefined ? cause : { ...cause, message: `${cause.message}, inside a call to ${tool}` }
  }

  text(text: string, native?: Native): void {
    if ((text === "" && native === undefined) || this.isOver) return
    if (!this.#hasAnswer) {
      this.#doubtfulText = (this.#doubtfulText + text).trimStart() || " "
      this.#hasAnswer = !ROUTER_TIMEOUT.startsWith(this.#doubtfulText.trimEnd())
    }
    this.#delta("text", text, native)
  }

  reasoning(text: string): void {
    if (text !== "" && !this.isOver) this.#delta("reasoning", text, undefined)
  }

  endText(seal?: string, native?: Native): void {
    this.#end("text", seal, native)
  }

  endReasoning(seal?: string): void {
    this.#end("reasoning", seal, undefined)
  }

  toolProgress(name: string): void {
    this.progress++
    this.#unfinishedCall = name
  }

  toolCall({ id, name, input, seal, native }: Parameters<ReplySink["toolCall"]>[0]): void {
    this.progress++
    this.#unfinishedCall = undefined
    if (this.isOver || this.#brokenCall !== undefined) return
    const isBlank = typeof input === "string" && input.trim() === ""
    const parsed = isBlank ? {} : typeof input === "string" ? parseObject(input) : input
    if (parsed === undefined || name === "") {
      this.#brokenCall = name || "a tool with no name"
      return
    }
    this.#settle()
    const call: ToolCall = {
      type: "tool-call",
      // Results and approvals find their call by its id, and some servers give every call the same one.
      id: id && !this.#callIds.has(id) ? id : `call_${randomUUID().replaceAll("-", "")}`,
      name: this.#context.toolNames?.get(name) ?? name,
      input: parsed,
      exact: exactOf(input),
      seal: { origin: this.#context.origin, data: seal },
      native
    }
    if (isBlank) this.#blankCall = call
    else this.#pushCall(call)
  }

  opaque(native: Native): void {
    if (this.isOver) return
    this.progress++
    this.#settle()
    this.#hasAnswer = true
    this.#events.push({ type: "opaque", native })
  }

  usage(usage: Usage): void {
    const old = this.#usage
    this.#usage = {
      input: count(usage.input) ?? old.input,
      output: count(usage.output) ?? old.output,
      cacheRead: count(usage.cacheRead) ?? old.cacheRead,
      cacheWrite: count(usage.cacheWrite) ?? old.cacheWrite,
      reasoning: count(usage.reasoning) ?? old.reasoning,
      cost: usage.cost ?? old.cost
    }
  }

  finish({ reason, nativeReason, refusal, native }: Parameters<ReplySink["finish"]>[0]): void {
    if (this.isOver) return
    const wasStopped = reason === "length" || reason === "content_filter"
    if (wasStopped) this.#blankCall = undefined
    if (reason === "content_filter") this.#refuse(nativeReason, refusal)
    this.#settle()
    this.failure = wasStopped ? undefined : this.#flaw(reason)
    if (this.failure !== undefined) return
    const called = this.#callIds.size > 0 ? "tool_calls" : "stop"
    this.ending = {
      reason: reason === "stop" || (reason === "tool_calls" && !this.#hasAnswer) ? called : reason,
      nativeReason,
      usage: this.#usage,
      native: native && reason === "content_filter" ? this.#redacted(native) : native
    }
  }

  error(body: string, headers?: Headers): void {
    if (!this.isOver) this.failure = this.#context.classify(body, headers)
  }

  #flaw(reason: Ending["reason"]): Failure | undefined {
    const tool = this.#brokenCall ?? this.#unfinishedCall
    if (tool !== undefined) return invalidReply(`the call to ${tool} is not a whole JSON object`)
    if (this.#hasAnswer) return undefined
    const text = this.#doubtfulText.trim()
    if (text === ROUTER_TIMEOUT && !this.#usage.output) return invalidReply(`a router answered "${text}"`)
    const mayBeEmpty = this.#context.afterToolResult && reason === "stop"
    return text !== "" || mayBeEmpty ? undefined : invalidReply("the reply was empty")
  }

  #refuse(nativeReason: string | undefined, detail: string | undefined): void {
    const { redact } = this.#context
    this.#events = this.#events.map((event) =>
      event.type === "delta" ? { ...event, text: redact(event.text) } : event
    )
    this.refusal = redact([nativeReason ?? "content_filter", detail].filter(Boolean).join(": "))
    const explainedItself = this.#hasAnswer && detail === undefined && /^(stop|completed)$/.test(nativeReason ?? "stop")
    if (!explainedItself) this.text(`${this.#hasAnswer ? "\n\n" : ""}[Refused. ${this.refusal}]`)
  }

  /** The gateway hands a refusal's own fields on, and they hold its explanation. */
  #redacted(native: Native): Native {
    const { redact } = this.#context
    return JSON.parse(
      JSON.stringify(native, (_, value: unknown) => (typeof value === "string" ? redact(value) : value))
    )
  }

  #delta(block: Block, text: string, native: Native | undefined): void {
    this.progress++
    if (this.#open !== block) this.#begin(block)
    this.#events.push({ type: "delta", block, text, native })
  }

  #begin(block: Block): void {
    this.#settle()
    this.#open = block
    this.#events.push({ type: "open", block })
  }

  #end(block: Block, data: string | undefined, native: Native | undefined): void {
    if (this.isOver || (this.#open !== block && !data)) return
    if (this.#open !== block) this.#begin(block)
    const seal = block === "reasoning" || data ? { origin: this.#context.origin, data: data || undefined } : undefined
    this.#open = undefined
    this.#events.push({ type: "close", block, seal, native })
  }

  /** Ends whatever came before, as something else is about to follow. */
  #settle(): void {
    if (this.#open !== undefined) this.#end(this.#open, undefined, undefined)
    if (this.#blankCall !== undefined) this.#pushCall(this.#blankCall)
    this.#blankCall = undefined
  }

  #pushCall(call: ToolCall): void {
    this.#hasAnswer = true
    this.#callIds.add(call.id)
    this.#events.push(call)
  }
}

const count = (value: number | undefined) =>
  value !== undefined && Number.isSafeInteger(value) && value >= 0 ? value : undefined
