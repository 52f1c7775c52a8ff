import type { JsonObject } from "../../core/json.ts"
import type { Request } from "../../core/request.ts"
import { estimateTokens } from "../fitness.ts"
import { asNumber, asObject, merge, omit, omitWithin } from "../json.ts"
import type { Fitting } from "./dialect.ts"
import { withEffort } from "./effort.ts"
import type { Turn } from "./history.ts"
import { fitNative } from "./native.ts"
import { isBlank } from "./parts.ts"

export interface Settings {
  /** Body fields besides those that a renderer writes: the client's own, and those that set reasoning. */
  readonly fields: JsonObject
  readonly maxTokens: number | undefined
  readonly temperature: number | undefined
  readonly topP: number | undefined
  readonly stop: Array<string> | undefined
  readonly mayForceTool: boolean
}

const minBudget = 1024

/** What the window leaves for the reply. Some servers reject a cap beyond it. */
const roomFor = (request: Request, cap: number, window: number | undefined): number => {
  if (window === undefined || cap <= window / 2) return Infinity
  return Math.max(window - Math.ceil(estimateTokens(request) * 1.5), Math.ceil(window / 8))
}

const fitCap = (
  request: Request,
  fields: JsonObject,
  budget: number | undefined,
  fitting: Fitting
): number | undefined => {
  const { dialect, target, traits, note } = fitting
  const chosen = request.maxTokens ?? target.maxTokens ?? asNumber(fields.max_tokens)
  const required =
    dialect.fallbackCap === undefined ? undefined : (traits.max_output_tokens ?? dialect.fallbackCap + (budget ?? 0))
  const wanted = chosen ?? traits.default_max_tokens ?? required
  if (wanted === undefined) return undefined
  const ceiling = Math.min(traits.max_output_tokens ?? Infinity, roomFor(request, wanted, traits.context_length))
  const cap = Math.max(Math.min(wanted, ceiling), dialect.minCap ?? 0)
  if (chosen !== undefined && cap !== chosen) note(`output cap ${chosen} sent as ${cap}`)
  return cap
}

/** Whether a tool loop is under way that began with no thinking block, as it does after a failover. */
const inUnthinkingLoop = (turns: ReadonlyArray<Turn>): boolean => {
  const start = turns.findLastIndex((turn, index) => turn.role === "user" && turns[index - 1]?.role !== "tool")
  const first = turns.find((turn, index) => index > start && turn.role === "assistant")
  return first !== undefined && first.parts[0]?.type !== "reasoning"
}

/** A thinking budget that Claude accepts, or none. */
const fitBudget = (budget: number, cap: number, turns: ReadonlyArray<Turn>, { note }: Fitting): number | undefined => {
  if (cap <= minBudget || inUnthinkingLoop(turns)) {
    note(
      cap <= minBudget ? "thinking left out: the output cap is too low" : "thinking left out until the tool loop ends"
    )
    return undefined
  }
  const fitted = Math.max(minBudget, budget < cap ? budget : Math.floor(cap / 2))
  if (fitted !== budget) note(`thinking budget ${budget} sent as ${fitted}`)
  return fitted
}

const fitSampling = (request: Request, allowed: boolean, { dialect, traits, note }: Fitting) => {
  const wanted = typeof traits.temperature === "number" ? traits.temperature : request.temperature
  const temperature = !allowed || wanted === undefined ? undefined : Math.min(wanted, dialect.claude ? 1 : Infinity)
  // Claude takes one of the two.
  const topP = !allowed || (dialect.claude && temperature !== undefined) ? undefined : request.topP
  if (request.temperature !== undefined && temperature !== request.temperature) {
    note(`temperature ${request.temperature} ${temperature === undefined ? "left out" : `sent as ${temperature}`}`)
  }
  if (topP !== request.topP) note("top_p left out")
  return { temperature, topP }
}

const fitStop = ({ stop = [] }: Request, { dialect, note }: Fitting): Array<string> | undefined => {
  // Claude rejects a sequence of white space alone.
  const kept = (dialect.claude ? stop.filter((sequence) => !isBlank(sequence)) : stop).slice(0, dialect.maxStops)
  if (kept.length < stop.length) note(`${stop.length - kept.length} of the stop sequences left out`)
  return kept.length > 0 ? kept : undefined
}

export const fitSettings = (
  request: Request,
  turns: ReadonlyArray<Turn>,
  hasTools: boolean,
  fitting: Fitting
): Settings => {
  const { dialect, traits, note } = fitting
  let fields = fitNative(request.native, fitting)?.fields ?? {}
  if (request.format && dialect.formatIn) fields = omitWithin(fields, dialect.formatIn, "format")
  fields = withEffort(fields, request, hasTools, fitting)

  const within = dialect.claude?.within
  const claudeFields = within === undefined ? fields : (asObject(fields[within]) ?? {})
  const thinking = dialect.claude && asObject(claudeFields.thinking)
  const wantedBudget = asNumber(thinking?.budget_tokens)
  const maxTokens = fitCap(request, fields, wantedBudget, fitting)
  let thinks = thinking !== undefined && thinking.type !== "disabled"
  if (wantedBudget !== undefined) {
    const budget = fitBudget(wantedBudget, maxTokens ?? Infinity, turns, fitting)
    thinks = budget !== undefined
    // Context management that clears thinking is rejected once thinking is off.
    const fitted = thinks
      ? merge(claudeFields, { thinking: { budget_tokens: budget } })
      : omit(claudeFields, "thinking", "context_management")
    fields = within === undefined ? fitted : { ...fields, [within]: fitted }
  }

  const samples = !thinks && traits.temperature !== "omit" && dialect.sampling !== false
  if (!samples && fields.top_k !== undefined) {
    note("top_k left out")
    fields = omit(fields, "top_k")
  }
  const { temperature, topP } = fitSampling(request, samples, fitting)
  return {
    fields,
    maxTokens,
    temperature,
    topP,
    stop: fitStop(request, fitting),
    mayForceTool: traits.forced_tool_choice !== false && !(thinks && wantedBudget !== undefined)
  }
}
