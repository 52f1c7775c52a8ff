import type { Message, Native, Opaque, Reasoning, Request, Text, ToolCall, ToolResult } from "../../core/request.ts"
import { argumentsOf } from "../../core/tool-arguments.ts"
import type { Fitting } from "./dialect.ts"
import { isNineCharacterId, makeCallIds, portableName } from "./names.ts"
import { fitNative } from "./native.ts"
import type { Answer, Content } from "./parts.ts"
import { fitAnswer, fitContent, fitContents, fitReasoning, fitSealed, text } from "./parts.ts"

interface TurnOf<Role, Part> {
  readonly role: Role
  readonly parts: Array<Part>
  readonly native?: Native | undefined
}

export type SystemTurn = TurnOf<"system", Text | Opaque>
export type UserTurn = TurnOf<"user", Content>
export type AssistantTurn = TurnOf<"assistant", Text | Reasoning | ToolCall | Opaque>
export type ToolTurn = TurnOf<"tool", Answer>
export type Turn = SystemTurn | UserTurn | AssistantTurn | ToolTurn

/**
 * A history that the route accepts. It starts with a user turn and ends with one or with results; each assistant turn
 * with calls is followed by their results, in order; no turn is empty; seals and native fields are the route's own.
 */
export interface History {
  readonly system: SystemTurn
  readonly turns: ReadonlyArray<Turn>
}

/** The place straight after an assistant turn's calls, kept for their results wherever those turn up. */
interface Slots {
  readonly role: "slots"
  readonly calls: Array<ToolCall>
  readonly results: Map<ToolCall, ToolResult>
}

type Draft = SystemTurn | UserTurn | AssistantTurn | Slots

const callAsText = (call: ToolCall): Text => text(`\n[Tool call ${call.id}: ${call.name} ${argumentsOf(call)}]`)

/** Keeps the text of two messages apart when they become one turn. */
const endParagraph = ({ parts }: AssistantTurn): void => {
  const last = parts.at(-1)
  if (last?.type !== "text" || last.seal !== undefined || last.text.endsWith("\n")) return
  parts[parts.length - 1] = { ...last, text: `${last.text}\n\n` }
}

/** Sorts every part into the turn where it belongs, and pairs results with calls. */
const draft = (messages: ReadonlyArray<Message>, callsAsText: boolean, fitting: Fitting): Array<Draft> => {
  const { dialect, target, traits } = fitting
  const drafts: Array<Draft> = []
  const idFor = makeCallIds()
  // Some providers number their calls afresh in each turn, so a result answers the latest turn that used its id.
  const waiting = new Map<string, { readonly slots: Slots; readonly calls: Array<ToolCall>; next: number }>()
  let open: { readonly turn: AssistantTurn; slots?: Slots } | undefined

  const assistant = (native: Native | undefined) => {
    if (open === undefined) drafts.push((open = { turn: { role: "assistant", parts: [], native } }).turn)
    return open
  }

  const addCall = (part: ToolCall, native: Native | undefined) => {
    const step = assistant(native)
    const accepted = traits.nine_character_ids
      ? isNineCharacterId(part.id)
      : dialect.acceptsId(part.id, part.seal?.origin === target.origin)
    const call = { ...fitSealed(part, fitting), id: idFor(part.id, accepted), name: portableName(part.name) }
    step.turn.parts.push(call)
    if (step.slots === undefined) drafts.push((step.slots = { role: "slots", calls: [], results: new Map() }))
    step.slots.calls.push(call)
    const sameId = waiting.get(part.id)
    if (sameId?.slots === step.slots) sameId.calls.push(call)
    else waiting.set(part.id, { slots: step.slots, calls: [call], next: 0 })
  }

  const addResult = (part: ToolResult, forUser: Array<Content>) => {
    open = undefined
    const entry = waiting.get(part.id)
    const call = entry?.calls[entry.next++]
    if (entry !== undefined && call !== undefined) return void entry.slots.results.set(call, part)
    forUser.push(text(`[${part.isError ? "Error from" : "Result of"} tool call ${part.id}]`))
    for (const content of fitContents(part.content, fitting)) forUser.push(content)
  }

  for (const { role, parts, native: given } of messages) {
    if (role === "assistant" && open !== undefined) endParagraph(open.turn)
    const native = fitNative(given, fitting)
    const forUser: Array<Content> = []
    const forSystem: SystemTurn["parts"] = []
    for (const part of parts) {
      if (part.type === "tool-result") addResult(part, forUser)
      else if (part.type === "tool-call") {
        if (callsAsText) assistant(native).turn.parts.push(callAsText(part))
        else addCall(part, native)
      } else if (part.type === "reasoning") {
        const kept = fitReasoning(part, fitting)
        if (kept !== undefined) assistant(native).turn.parts.push(kept)
      } else {
        const kept = fitContent(part, fitting)
        if (kept === undefined) continue
        if (kept.type === "media" || role === "user" || role === "tool") forUser.push(kept)
        else if (role === "assistant") assistant(native).turn.parts.push(kept)
        else forSystem.push(kept)
      }
    }
    if (forSystem.length > 0) drafts.push({ role: "system", parts: forSystem, native })
    if (forUser.length > 0) drafts.push({ role: "user", parts: forUser, native: role === "user" ? native : undefined })
    if (forSystem.length > 0 || forUser.length > 0) open = undefined
  }
  return drafts
}

const extend = <A>(parts: Array<A>, more: ReadonlyArray<A>): void => {
  for (const part of more) parts.push(part)
}

export const fitHistory = (request: Request, callsAsText: boolean, fitting: Fitting): History => {
  const { dialect, traits, note } = fitting
  let system: SystemTurn = { role: "system", parts: [] }
  const turns: Array<Turn> = []

  const addUser = (turn: UserTurn) => {
    const last = turns.at(-1)
    // Fields such as `name` belong to one message.
    if (last?.role === "user" && last.native === undefined && turn.native === undefined) {
      return extend(last.parts, turn.parts)
    }
    if (last?.role === "tool" && traits.assistant_after_tool) turns.push({ role: "assistant", parts: [text("Noted.")] })
    turns.push(turn)
  }

  const addAssistant = (turn: AssistantTurn) => {
    if (turn.parts.every((part) => part.type === "reasoning")) return
    const last = turns.at(-1)
    if (last?.role === "assistant") {
      endParagraph(last)
      return extend(last.parts, turn.parts)
    }
    if (last === undefined && turn.parts[0]?.type !== "opaque") addUser({ role: "user", parts: [text("Begin.")] })
    turns.push(turn)
  }

  const addSystem = (turn: SystemTurn, next: Draft | undefined) => {
    const last = turns.at(-1)
    const betweenUserAndReply =
      (last?.role === "user" || last?.role === "tool") && (next === undefined || next.role === "assistant")
    const stays = dialect.systemTurns === "anywhere" || (dialect.systemTurns === "after_user" && betweenUserAndReply)
    if (last !== undefined && stays) turns.push(turn)
    else if (system.parts.length === 0) system = turn
    else extend(system.parts, turn.parts)
  }

  const addResults = ({ calls, results }: Slots) => {
    const displaced: Array<Content> = []
    turns.push({ role: "tool", parts: calls.map((call) => fitAnswer(call, results.get(call), displaced, fitting)) })
    if (displaced.length > 0) addUser({ role: "user", parts: displaced })
  }

  const drafts = draft(request.messages, callsAsText, fitting)
  drafts.forEach((turn, index) => {
    if (turn.role === "user") addUser(turn)
    else if (turn.role === "assistant") addAssistant(turn)
    else if (turn.role === "system") addSystem(turn, drafts[index + 1])
    else addResults(turn)
  })

  // A turn that ends in the vendor's own block was paused by the vendor, and is resumed by sending it back.
  const last = turns.at(-1)
  if (last === undefined || (last.role === "assistant" && last.parts.at(-1)?.type !== "opaque")) {
    note("a user turn added at the end")
    addUser({ role: "user", parts: [text("Continue.")] })
  }
  return { system, turns }
}
