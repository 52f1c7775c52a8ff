import type { Kind } from "../../core/failure.ts"
import { type JsonObject, parseObject } from "../../core/json.ts"
import type { Call, Problem } from "../call.ts"
import { list, objects, string } from "../json.ts"
import type { Signer } from "../signer.ts"
import { openAiError, openAiFaults } from "./openai-errors.ts"
import { epochSeconds, type Event, inHalves, newId, sse, type Turn, typed, type Wire } from "./wire.ts"

const codexFaults: Readonly<Record<Kind, Problem>> = {
  ...openAiFaults,
  capacity: { status: 429, type: "usage_limit_reached", message: "The usage limit has been reached" }
}

type Emit = (role: Event["role"], type: string, fields: object) => Event

interface Item {
  readonly whole: { readonly id: string; readonly [field: string]: unknown }
  /** The fields that differ while it is in progress. */
  readonly start: object
  readonly events: (emit: Emit) => ReadonlyArray<Event>
}

const reasoningItem = (chunks: ReadonlyArray<string>, { body, signer }: Call): Item => {
  const id = newId("rs_")
  const part = { type: "summary_text", text: chunks.join("") }
  const included = list(body.include).includes("reasoning.encrypted_content")
  return {
    whole: { id, type: "reasoning", summary: [part], encrypted_content: included ? signer.sign(id) : undefined },
    start: { summary: [], encrypted_content: undefined },
    events: (emit) => [
      emit("opening", "reasoning_summary_part.added", { summary_index: 0, part: { ...part, text: "" } }),
      ...chunks.map((delta) => emit("output", "reasoning_summary_text.delta", { summary_index: 0, delta })),
      emit("closing", "reasoning_summary_text.done", { summary_index: 0, text: part.text }),
      emit("closing", "reasoning_summary_part.done", { summary_index: 0, part })
    ]
  }
}

/** The id of a message or call says whether reasoning came with it, since it may not be replayed without that. */
export const afterReasoning = /^(?:msg|fc|ctc)_r/

const itemId = (prefix: string, turn: Turn): string => newId(turn.reasoning.length > 0 ? `${prefix}_r` : `${prefix}_`)

const messageItem = (id: string, type: "output_text" | "refusal", chunks: ReadonlyArray<string>): Item => {
  const fields = (text: string): object =>
    type === "refusal" ? { refusal: text } : { text, annotations: [], logprobs: [] }
  const part = { type, ...fields(chunks.join("")) }
  return {
    whole: { id, type: "message", role: "assistant", status: "completed", content: [part] },
    start: { status: "in_progress", content: [] },
    events: (emit) => [
      emit("opening", "content_part.added", { content_index: 0, part: { type, ...fields("") } }),
      ...chunks.map((delta) => emit("output", `${type}.delta`, { content_index: 0, delta })),
      emit("closing", `${type}.done`, { content_index: 0, ...fields(chunks.join("")) }),
      emit("closing", "content_part.done", { content_index: 0, part })
    ]
  }
}

/** What a request declares, with each namespace's tools beside the namespace's name. */
const declaredTools = ({ body }: Call): ReadonlyArray<JsonObject> =>
  [body, ...objects(body.input).filter(({ type }) => type === "additional_tools")]
    .flatMap(({ tools }) => objects(tools))
    .flatMap((tool) =>
      tool.type === "namespace"
        ? objects(tool.tools).map((member) => ({ ...member, namespace: string(tool.name) }))
        : [tool]
    )

/** A script names a tool in a namespace as `namespace__name` or by its name, and gives a custom tool's text as `input`. */
const callItem = (turn: Turn, { id = newId("call_"), name, json }: Turn["toolCalls"][number], call: Call): Item => {
  const tool = declaredTools(call).find((each) =>
    [each.name, `${string(each.namespace)}__${string(each.name)}`].includes(name)
  )
  const named = { status: "completed", call_id: id, name: tool?.name ?? name, namespace: tool?.namespace }
  const [prefix, type, field, event, text] =
    tool?.type === "custom"
      ? ["ctc", "custom_tool_call", "input", "custom_tool_call_input", string(parseObject(json)?.input)]
      : ["fc", "function_call", "arguments", "function_call_arguments", json]
  return {
    whole: { id: itemId(prefix, turn), type, ...named, [field]: text },
    start: { status: "in_progress", [field]: "" },
    events: (emit) => [
      ...inHalves(text, (role, delta) => emit(role, `${event}.delta`, { delta })),
      emit("closing", `${event}.done`, { name: named.name, [field]: text })
    ]
  }
}

const itemsOf = (turn: Turn, call: Call): ReadonlyArray<Item> => [
  ...(turn.reasoning.length > 0 ? [reasoningItem(turn.reasoning, call)] : []),
  ...(turn.text.length > 0 ? [messageItem(itemId("msg", turn), "output_text", turn.text)] : []),
  ...(turn.refusal ? [messageItem(itemId("msg", turn), "refusal", [turn.refusal.explanation])] : []),
  ...turn.toolCalls.map((toolCall) => callItem(turn, toolCall, call))
]

/** How the ids of one fake's responses start. */
export const responseIdPrefix = (signer: Signer): string => `resp_${signer.sign("").replace(/\W/g, "").slice(0, 12)}`

const started = ({ serial, model, signer }: Call) => ({
  id: responseIdPrefix(signer) + serial,
  object: "response",
  created_at: epochSeconds(),
  model,
  status: "in_progress",
  error: null,
  incomplete_details: null,
  output: [],
  usage: null
})

const ending = ({ finish, refusal, usage }: Turn) => {
  const reason =
    finish === "length" ? "max_output_tokens" : finish === "content_filter" && !refusal ? finish : undefined
  return {
    status: reason ? "incomplete" : "completed",
    incomplete_details: reason ? { reason } : null,
    usage: {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: usage.reasoning },
      total_tokens: usage.input + usage.output
    }
  }
}

const events = (turn: Turn, call: Call): ReadonlyArray<Event> => {
  let sequence = 0
  const emit: Emit = (role, type, fields) => typed(role, `response.${type}`, { sequence_number: sequence++, ...fields })
  const response = started(call)
  const items = itemsOf(turn, call)
  const end = ending(turn)
  // The Codex backend does not repeat the items at the end.
  const output = call.dialect === "codex" ? [] : items.map((item) => item.whole)
  return [
    emit("opening", "created", { response }),
    emit("opening", "in_progress", { response }),
    ...items.flatMap(({ whole, start, events }, index) => [
      emit("opening", "output_item.added", { output_index: index, item: { ...whole, ...start } }),
      ...events((role, type, fields) => emit(role, type, { item_id: whole.id, output_index: index, ...fields })),
      emit("closing", "output_item.done", { output_index: index, item: whole })
    ]),
    emit("closing", end.status, { response: { ...response, ...end, output } })
  ]
}

export const responses: Wire = {
  reply: (turn, call) => ({ ...started(call), ...ending(turn), output: itemsOf(turn, call).map((item) => item.whole) }),
  events,
  faults: ({ dialect }) => (dialect === "codex" ? codexFaults : openAiFaults),
  error: (problem, { dialect }) => {
    if (dialect !== "codex") return { body: { error: openAiError(problem) } }
    // The backend's own checks have no code; what it relays from the model's API has.
    if (problem.code === undefined && problem.type === undefined) return { body: { detail: problem.message } }
    return { body: { error: { ...openAiError(problem), resets_in_seconds: problem.retryAfter } } }
  },
  errorEvent: ({ code, type, message }, call, sent) =>
    typed("error", "response.failed", {
      sequence_number: sent,
      response: { ...started(call), status: "failed", error: { code: code ?? type, message } }
    }),
  keepAlive: 'event: keepalive\ndata: {"type":"keepalive"}\n\n',
  framing: () => sse()
}
