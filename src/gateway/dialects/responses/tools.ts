import { isObject, type Json, type JsonObject } from "../../../core/json.ts"
import type { Tool } from "../../../core/request.ts"
import { each, InvalidRequest, optional, string } from "../fields.ts"
import { passthrough } from "../native.ts"
import { functionTool, paragraphs } from "../values.ts"

const { beyond } = passthrough("codex_responses")

/** A deferred tool could be found only through its namespace, so once flattened it is loaded from the start. */
const unknownOfTool = beyond("type name description parameters strict defer_loading")

/** A tool as the client knows it. */
export interface ClientTool {
  readonly name: string
  readonly namespace?: string | undefined
  /** It takes free text rather than JSON. */
  readonly custom: boolean
}

/** A request's tools as plain functions, which every provider can call. */
export interface Toolbox {
  readonly functions: Map<string, { readonly tool: Tool; readonly original: ClientTool }>
  /** Tools that the vendor runs, such as its web search. */
  readonly hosted: Array<JsonObject>
}

const DEFAULT_NAMESPACE = "functions"

export const flatName = (name: string, namespace: string | undefined): string =>
  namespace === undefined || namespace === DEFAULT_NAMESPACE ? name : `${namespace}__${name}`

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
  const name = flatName(declared.name, namespace?.name)
  const taken = box.functions.get(name)?.original
  if (taken && taken.name !== declared.name)
    throw new InvalidRequest(`${path}.name`, `clashes with another tool as ${name}.`)
  box.functions.set(name, {
    original: { name: declared.name, namespace: namespace?.name, custom },
    tool: {
      ...declared,
      name,
      description: paragraphs(namespace?.description, declared.description),
      ...(custom ? { parameters: freeText(source.format) } : { native: unknownOfTool(source) })
    }
  })
}

export const emptyToolbox = (): Toolbox => ({ functions: new Map(), hosted: [] })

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
