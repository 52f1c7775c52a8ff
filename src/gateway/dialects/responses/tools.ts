import { isObject, type Json, type JsonObject } from "../../../core/json.ts"
import type { Tool } from "../../../core/request.ts"
import {
  type ClientTool,
  type ClientTools,
  flatName,
  isPlainFunction
} from "../../../protocols/codex-responses/client-tools.ts"
import { asObject, asObjects } from "../../../protocols/json.ts"
import { each, InvalidRequest, optional, string } from "../fields.ts"
import { passthrough } from "../native.ts"
import { functionTool, paragraphs } from "../values.ts"

const { beyond } = passthrough("codex_responses")

/** A deferred tool could be found only through its namespace, so once flattened it is loaded from the start. */
const unknownOfTool = beyond("type name description parameters strict defer_loading")

/** A request's tools as plain functions, which every provider can call. */
export interface Toolbox {
  readonly functions: Map<string, Tool>
  /** Tools that the vendor runs, such as its web search. */
  readonly hosted: Array<JsonObject>
  /** What each function was, and each tool that the history calls. */
  readonly originals: Map<string, ClientTool>
  /** The `additional_tools` items. */
  readonly additional: Array<JsonObject>
}

const freeText = (format: Json | undefined): JsonObject => {
  const grammar =
    isObject(format) && typeof format.definition === "string"
      ? `It must match this ${typeof format.syntax === "string" ? `${format.syntax} ` : ""}grammar:\n${format.definition}`
      : undefined
  const description = paragraphs("The tool's whole input, as raw text.", grammar) ?? ""
  return { type: "object", properties: { input: { type: "string", description } }, required: ["input"] }
}

const add = (box: Toolbox, source: JsonObject, path: string, namespace?: Pick<Tool, "name" | "description">) => {
  const custom = source.type === "custom"
  const declared = functionTool(source, path)
  const original = { name: declared.name, namespace: namespace?.name, custom }
  const name = flatName(original)
  if (box.functions.has(name) && box.originals.get(name)?.name !== declared.name)
    throw new InvalidRequest(`${path}.name`, `clashes with another tool as ${name}.`)
  box.originals.set(name, original)
  box.functions.set(name, {
    ...declared,
    name,
    description: paragraphs(namespace?.description, declared.description),
    ...(custom ? { parameters: freeText(source.format) } : { native: unknownOfTool(source) })
  })
}

export const emptyToolbox = (): Toolbox => ({ functions: new Map(), hosted: [], originals: new Map(), additional: [] })

/** The request's tools as they came, unless making functions of them changed nothing. */
export const clientTools = ({ originals, additional }: Toolbox, body: JsonObject): ClientTools | undefined =>
  additional.length === 0 && Array.from(originals.values()).every(isPlainFunction)
    ? undefined
    : { declared: [...asObjects(body.tools), ...additional], byName: originals, choice: asObject(body.tool_choice) }

/** A later tool of the same name replaces the earlier one. */
export const addTools = (box: Toolbox, tools: Json | undefined, path: string): void => {
  each(tools ?? [], path, (tool, at) => {
    const type = string(tool.type, `${at}.type`)
    if (type === "function" || type === "custom") add(box, tool, at)
    else if (type !== "namespace") box.hosted.push(tool)
    else {
      const name = string(tool.name, `${at}.name`)
      const description = optional(string, tool.description, `${at}.description`)
      each(tool.tools, `${at}.tools`, (member, memberPath) => add(box, member, memberPath, { name, description }))
    }
  })
}
