import type { Block, ReplyEvent } from "../../../core/reply.ts"
import { namedEvent, type Stamp, type StreamWriter, type Wire } from "../dialect.ts"
import { openaiError } from "../openai-error.ts"
import { type Asked, finishedResponse, itemId, itemsOf, responseInProgress, summaryPart, textPart } from "./items.ts"

/** Text and reasoning are streamed alike, under different names. */
const blockShapes = {
  text: {
    idPrefix: "msg",
    item: { type: "message", role: "assistant", status: "in_progress", content: [] },
    part: textPart,
    partEvent: "response.content_part",
    textEvent: "response.output_text",
    place: { content_index: 0, logprobs: [] }
  },
  reasoning: {
    idPrefix: "rs",
    item: { type: "reasoning", summary: [] },
    part: summaryPart,
    partEvent: "response.reasoning_summary_part",
    textEvent: "response.reasoning_summary_text",
    place: { summary_index: 0 }
  }
} as const

/** The field of a call that streams, by the item's type. */
const callShapes = new Map<unknown, { readonly field: string; readonly event: string }>([
  ["function_call", { field: "arguments", event: "response.function_call_arguments" }],
  ["custom_tool_call", { field: "input", event: "response.custom_tool_call_input" }]
])

export const streamWriter = (asked: Asked, stamp: Stamp): StreamWriter => {
  const output: Array<Wire> = []
  let sequence = 0
  let model: string | undefined
  /** The block being streamed, once it has text. */
  let open: { readonly place: Wire; readonly deltaHead: string; text: string } | undefined

  const emit = (type: string, fields: Wire) => namedEvent(type, { sequence_number: sequence++, ...fields })
  const added = (item: Wire) => emit("response.output_item.added", { output_index: output.length, item })
  const done = (item: Wire) => emit("response.output_item.done", { output_index: output.push(item) - 1, item })

  const wholeItem = (item: Wire) => {
    const call = callShapes.get(item.type)
    if (call === undefined) return added(item) + done(item)
    const place = { item_id: item.id, output_index: output.length }
    return (
      added({ ...item, status: "in_progress", [call.field]: "" }) +
      emit(`${call.event}.delta`, { ...place, delta: item[call.field] }) +
      emit(`${call.event}.done`, { ...place, name: item.name, [call.field]: item[call.field] }) +
      done(item)
    )
  }

  const delta = (block: Block, text: string) => {
    let opening = ""
    if (open === undefined) {
      const shape = blockShapes[block]
      const id = itemId(shape.idPrefix, stamp, output.length)
      const place = { item_id: id, output_index: output.length, ...shape.place }
      const type = `${shape.textEvent}.delta`
      open = { place, deltaHead: `event: ${type}\ndata: ${JSON.stringify({ type, ...place }).slice(0, -1)}`, text: "" }
      opening = added({ id, ...shape.item }) + emit(`${shape.partEvent}.added`, { ...place, part: shape.part("") })
    }
    open.text += text
    return `${opening}${open.deltaHead},"delta":${JSON.stringify(text)},"sequence_number":${sequence++}}\n\n`
  }

  const close = ({ block, seal, native }: Extract<ReplyEvent, { type: "close" }>) => {
    const { place, text } = open ?? { place: undefined, text: "" }
    open = undefined
    const [first, ...others] = itemsOf({ type: block, text, seal, native }, asked.toolbox, stamp, output.length)
    if (first === undefined) return ""
    const shape = blockShapes[block]
    const closing = place
      ? emit(`${shape.textEvent}.done`, { ...place, text }) +
        emit(`${shape.partEvent}.done`, { ...place, part: shape.part(text) }) +
        done(first)
      : wholeItem(first)
    return closing + others.map(wholeItem).join("")
  }

  return {
    event: (event) => {
      switch (event.type) {
        case "route": {
          const first = model === undefined
          model = event.model
          if (!first) return ""
          const response = responseInProgress(asked, stamp, model)
          return emit("response.created", { response }) + emit("response.in_progress", { response })
        }
        case "open":
          return ""
        case "delta":
          return delta(event.block, event.text)
        case "close":
          return close(event)
        case "tool-call":
        case "opaque":
          return itemsOf(event, asked.toolbox, stamp, output.length).map(wholeItem).join("")
        case "finish": {
          const response = finishedResponse(asked, stamp, output, event)
          return emit(response.status === "completed" ? "response.completed" : "response.incomplete", { response })
        }
      }
    },
    keepAlive: () => emit("keepalive", {}),
    // The SDKs throw on the first event, and Codex reads the second.
    failure: (problem) => {
      const error = { code: problem.code, message: problem.message }
      const response = { ...responseInProgress(asked, stamp, model ?? ""), status: "failed", output, error }
      return emit("error", { ...error, param: null, ...openaiError(problem) }) + emit("response.failed", { response })
    }
  }
}
