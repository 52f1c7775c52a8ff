/** Responses has tools that take free text, and tools in namespaces. The neutral request knows both as functions. */
import type { JsonObject } from "../../core/json.ts"
import type { NativeRequest, ToolCall } from "../../core/request.ts"
import { argumentsOf } from "../../core/tool-arguments.ts"
import { asString } from "../json.ts"

/** A tool as the client knows it. */
export interface ClientTool {
  readonly name: string
  readonly namespace?: string | undefined
  /** It takes free text rather than JSON. As a function, it has the one parameter `input`. */
  readonly custom?: boolean
}

/** A client's tools before they became functions. */
export interface ClientTools {
  /** The entries of `tools`, and the `additional_tools` items. */
  readonly declared: ReadonlyArray<JsonObject>
  /** Every tool that is declared or was called, by its name as a function. */
  readonly byName: ReadonlyMap<string, ClientTool>
  readonly choice: JsonObject | undefined
}

export interface ResponsesNative extends NativeRequest {
  /** Absent if there are only plain functions and hosted tools. */
  readonly clientTools?: ClientTools | undefined
}

const defaultNamespace = "functions"

export const flatName = ({ name, namespace }: ClientTool): string =>
  namespace === undefined || namespace === defaultNamespace ? name : `${namespace}__${name}`

export const isPlainFunction = ({ namespace, custom }: ClientTool): boolean => namespace === undefined && !custom

/** The tool that a call item names. */
export const calledTool = (item: JsonObject): ClientTool => ({
  name: asString(item.name) ?? "",
  namespace: asString(item.namespace),
  custom: item.type === "custom_tool_call"
})

type CallItem = Pick<ClientTool, "name" | "namespace"> & { readonly call_id: string } & (
    | { readonly type: "function_call"; readonly arguments: string }
    | { readonly type: "custom_tool_call"; readonly input: string }
  )

export const callItem = (
  call: ToolCall,
  { name, namespace, custom }: ClientTool,
  write?: (input: JsonObject) => string
): CallItem => {
  const call_id = call.id
  return custom
    ? {
        type: "custom_tool_call",
        call_id,
        name,
        namespace,
        input: asString(call.input.input) ?? argumentsOf(call, write)
      }
    : { type: "function_call", call_id, name, namespace, arguments: argumentsOf(call, write) }
}
