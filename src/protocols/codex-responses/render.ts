import type * as Responses from "openai/resources/responses/responses"
import type { JsonFormat, Media, Opaque, Request, Tool } from "../../core/request.ts"
import { eachLevel } from "../../providers/levels.ts"
import type { Traits } from "../../providers/traits.ts"
import { assemble, endingIn } from "../assemble.ts"
import type { Dialect } from "../hand-off/dialect.ts"
import type { AssistantTurn, SystemTurn, UserTurn } from "../hand-off/history.ts"
import { handOff, type Plan } from "../hand-off/index.ts"
import { isImage, urlOf } from "../hand-off/media.ts"
import { isPlainId, portableName } from "../hand-off/names.ts"
import { verbatim, withNative } from "../hand-off/native.ts"
import { type Answer, type Content, text, textOf } from "../hand-off/parts.ts"
import { openAiStrictSchema } from "../hand-off/schemas.ts"
import { asArray, asString, isEmpty, merge, omit, omitWithin, stringify } from "../json.ts"
import type { Rendered, Target } from "../protocol.ts"
import { callItem, type ClientTool, type ResponsesNative } from "./client-tools.ts"

/** Items go without ids: with nothing stored, an id makes the service look for the items that came with it. */
type OutputMessage = Omit<Responses.ResponseOutputMessage, "id" | "status">
type Item = Responses.ResponseInputItem | OutputMessage | Omit<Responses.ResponseReasoningItem, "id">
type Body = Omit<Responses.ResponseCreateParamsBase, "input"> & { input: Array<Item> }

const usualLevels = { none: {}, ...eachLevel(["low", "medium", "high"], (effort) => ({ reasoning: { effort } })) }
const effortControls = [{ field: "reasoning", key: "effort", shared: true }]
const encryptedReasoning = "reasoning.encrypted_content"

const dialectFor = (traits: Traits): Dialect => ({
  protocol: "codex_responses",
  acceptsId: isPlainId,
  systemTurns: traits.system_turns === false ? "nowhere" : "anywhere",
  inResults: () => true,
  structuredOutput: traits.structured_output ?? "schema",
  strictSchema: openAiStrictSchema,
  formatIn: "text",
  efforts: usualLevels,
  effortControls,
  minCap: 16,
  maxStops: 0
})

const mediaPart = (media: Media): Responses.ResponseInputImage | Responses.ResponseInputFile => {
  if (isImage(media)) return { type: "input_image", image_url: urlOf(media), detail: "auto" }
  return typeof media.data === "string"
    ? { type: "input_file", filename: media.fileName ?? "document.pdf", file_data: urlOf(media) }
    : { type: "input_file", file_url: media.data.href }
}

const inputPart = (part: Content): Responses.ResponseInputContent =>
  part.type === "opaque"
    ? verbatim(part)
    : withNative(part.type === "text" ? { type: "input_text", text: part.text } : mediaPart(part), part)

/** Whether an unknown block is an item of its own, and not a part of a message. */
const isItem = (part: Opaque): boolean => !/^(?:input_|output_|refusal$)/.test(asString(part.native.fields.type) ?? "")

const withoutId = <A extends object>(wire: A, source: Pick<Answer, "native">): A =>
  merge(wire, source.native && omit(source.native.fields, "id", "status"))

const addInput = (items: Array<Item>, turn: UserTurn | SystemTurn): void => {
  // The Codex backend rejects the role `system`.
  const role = turn.role === "system" ? "developer" : "user"
  let content: Array<Responses.ResponseInputContent> | undefined
  for (const part of turn.parts) {
    if (part.type === "opaque" && isItem(part)) {
      items.push(verbatim(part))
      content = undefined
    } else {
      if (content === undefined) items.push({ ...withoutId({}, turn), type: "message", role, content: (content = []) })
      content.push(inputPart(part))
    }
  }
}

/** The client's own tools by their names in the history, if the route takes them as they came. */
type Originals = ReadonlyMap<string, ClientTool> | undefined

const addOutput = (items: Array<Item>, turn: AssistantTurn, originals: Originals): void => {
  // Reasoning must be followed by what it led to.
  const end = turn.parts.findLastIndex((part) => part.type !== "reasoning") + 1
  const message = (content: OutputMessage["content"][number]) =>
    withoutId<OutputMessage>({ type: "message", role: "assistant", content: [content] }, turn)
  for (const part of turn.parts.slice(0, end)) {
    if (part.type === "text") {
      const said = message({ type: "output_text", text: part.text, annotations: [] })
      items.push(part.native === undefined ? said : merge(said, { phase: part.native.fields.phase }))
    } else if (part.type === "reasoning") {
      const summary = part.text === "" ? [] : [{ type: "summary_text", text: part.text } as const]
      items.push({ type: "reasoning", summary, encrypted_content: part.seal?.data })
    } else if (part.type === "tool-call") {
      items.push(withoutId(callItem(part, originals?.get(part.name) ?? { name: part.name }, stringify), part))
    } else
      items.push(
        isItem(part) ? verbatim({ native: { ...part.native, fields: unstored(part) } }) : message(verbatim(part))
      )
  }
}

/** A call's id would demand the reasoning item that came with it, by an id that is no longer there. */
const unstored = ({ native: { fields } }: Opaque) => (fields.call_id === undefined ? fields : omit(fields, "id"))

const resultItem = (answer: Answer, originals: Originals): Item => {
  const plain = answer.content.every((part) => part.type === "text")
  const output = plain ? textOf(answer.content, "\n") : answer.content.map(inputPart)
  return originals?.get(answer.name)?.custom
    ? withoutId({ type: "custom_tool_call_output", call_id: answer.id, output }, answer)
    : withoutId({ type: "function_call_output", call_id: answer.id, output }, answer)
}

const isAdditional = ({ native }: Pick<Opaque, "native">): boolean => native.fields.type === "additional_tools"

const inputOf = ({ history, format, tools }: Plan, originals: Originals): Array<Item> => {
  const items = tools.native.filter(isAdditional).map(verbatim<Item>)
  addInput(items, { role: "system", parts: history.system.parts.filter((part) => part.type === "opaque") })
  // JSON mode looks for the word in the input, not in the instructions.
  if (format !== undefined && format.schema === undefined)
    addInput(items, { role: "system", parts: [text("Reply in JSON.")] })
  for (const turn of history.turns) {
    if (turn.role === "assistant") addOutput(items, turn, originals)
    else if (turn.role === "tool") for (const answer of turn.parts) items.push(resultItem(answer, originals))
    else addInput(items, turn)
  }
  return items
}

const functionTool = (tool: Tool): Responses.Tool => {
  const { name, description, parameters, strict = false } = tool
  return withNative<Responses.FunctionTool>({ type: "function", name, description, parameters, strict }, tool)
}

const textFormat = ({ name, schema, strict = false }: JsonFormat): Responses.ResponseFormatTextConfig =>
  schema === undefined ? { type: "json_object" } : { type: "json_schema", name, schema, strict }

/** A model that does not reason rejects the very mention of it, and an unverified organisation a summary. */
const withReasoningFields = (plan: Plan): Plan => {
  const { efforts } = plan.fitting.traits
  const reasons = efforts === undefined || !isEmpty(efforts)
  const { fields } = plan.settings
  const given = plan.fitting.target.withoutReasoning ? omitWithin(fields, "reasoning", "summary") : fields
  const include = asArray(given.include).filter((name) => name !== encryptedReasoning)
  if (reasons) include.push(encryptedReasoning)
  const rest = reasons ? given : omit(given, "reasoning", "include")
  return { ...plan, settings: { ...plan.settings, fields: include.length > 0 ? { ...rest, include } : rest } }
}

export const render = (request: Request, target: Target): Rendered => {
  const native: ResponsesNative | undefined = request.native
  const own = target.traits.custom_tools ? native?.clientTools : undefined
  const given = native && own ? { ...request, tools: undefined, native: { ...native, tools: own.declared } } : request
  const originals = own && new Map(Array.from(own.byName, ([name, tool]) => [portableName(name), tool]))
  const plan = withReasoningFields(handOff(given, target, dialectFor(target.traits)))
  const { history, settings, toolChoice, tools } = plan
  const listed = [
    ...tools.functions.map(functionTool),
    ...tools.native.filter((tool) => !isAdditional(tool)).map(verbatim<Responses.Tool>)
  ]
  const body: Body = {
    model: plan.model,
    instructions: textOf(history.system.parts, "\n\n") || undefined,
    input: inputOf(plan, originals),
    tools: listed.length > 0 ? listed : undefined,
    tool_choice:
      typeof toolChoice === "object"
        ? merge({ type: "function", name: toolChoice.name } as const, own?.choice)
        : toolChoice,
    parallel_tool_calls: plan.parallelToolCalls,
    text: plan.format && { format: textFormat(plan.format) },
    max_output_tokens: settings.maxTokens,
    temperature: settings.temperature,
    top_p: settings.topP,
    store: settings.fields.store === true && !target.traits.stream_only,
    stream: plan.stream || undefined
  }
  return assemble(plan, { address: (base) => endingIn(base, "/responses"), body })
}
