import type { JsonFormat, Request, ToolChoice } from "../../core/request.ts"
import type { Target } from "../protocol.ts"
import { markCache } from "./cache.ts"
import type { Dialect, Fitting } from "./dialect.ts"
import { fitHistory, type History } from "./history.ts"
import { text } from "./parts.ts"
import { fitSettings, type Settings } from "./settings.ts"
import { fitFormat, fitToolChoice, fitTools, type Tools } from "./tools.ts"

/** A request as one route accepts it, still in no protocol's shape. A renderer only spells it out. */
export interface Plan {
  readonly request: Request
  readonly fitting: Fitting
  readonly model: string
  readonly stream: boolean
  readonly history: History
  readonly tools: Tools
  readonly toolChoice: ToolChoice | undefined
  readonly parallelToolCalls: boolean | undefined
  readonly format: JsonFormat | undefined
  readonly settings: Settings
  readonly adjustments: ReadonlySet<string>
}

const modelId = ({ model, traits }: Target): string => {
  const prefix = traits.strip_model_prefix
  const bare = prefix !== undefined && model.startsWith(prefix) ? model.slice(prefix.length) : model
  return traits.hyphenate_model ? bare.replaceAll(".", "-") : bare
}

/** Fits a request to the route being tried. Pure, and the same input always gives the same plan. */
export const handOff = (request: Request, target: Target, dialect: Dialect): Plan => {
  const { traits } = target
  const adjustments = new Set<string>()
  const fitting: Fitting = { target, traits, dialect, note: (adjustment) => void adjustments.add(adjustment) }

  const tools = fitTools(request, fitting)
  const callsAsText = !tools.any && (dialect.callsNeedTools === true || traits.tools === false)
  const history = fitHistory(request, callsAsText, fitting)
  const settings = fitSettings(request, history.turns, tools.any, fitting)
  const format = fitFormat(request.format, fitting)
  if (format.instruction !== undefined) history.system.parts.push(text(format.instruction))
  if (traits.cache_markers)
    markCache(history, tools.functions, [settings.fields, ...tools.native.map((tool) => tool.native.fields)], fitting)

  return {
    request,
    fitting,
    model: modelId(target),
    stream: target.stream || traits.stream_only === true,
    history,
    tools,
    toolChoice: tools.any ? fitToolChoice(request.toolChoice, settings.mayForceTool, fitting) : undefined,
    parallelToolCalls: tools.any ? request.parallelToolCalls : undefined,
    format: format.native,
    settings,
    adjustments
  }
}
