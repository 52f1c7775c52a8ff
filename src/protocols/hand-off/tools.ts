import type { JsonFormat, Opaque, Request, Tool, ToolChoice } from "../../core/request.ts"
import type { Fitting } from "./dialect.ts"
import { portableName } from "./names.ts"
import { fitNative } from "./native.ts"
import { inlineRoot, isPlainObjectSchema, portableParameters } from "./schemas.ts"

export interface Tools {
  readonly functions: Array<Tool>
  /** The protocol's own kinds of tool. */
  readonly native: ReadonlyArray<Pick<Opaque, "native">>
  readonly any: boolean
  /** Sent name to caller's name. */
  readonly renamed: ReadonlyMap<string, string> | undefined
}

export const fitTools = (request: Request, fitting: Fitting): Tools => {
  const { dialect, note } = fitting
  const offered = dialect.callsNeedTools && request.toolChoice === "none" ? [] : (request.tools ?? [])
  let renamed: Map<string, string> | undefined
  const functions = offered.map((tool): Tool => {
    const name = portableName(tool.name)
    if (name !== tool.name) (renamed ??= new Map()).set(name, tool.name)
    const parameters = portableParameters(tool.parameters)
    const strict = tool.strict ? dialect.strictSchema?.(parameters) : undefined
    if (tool.strict && strict === undefined) note(`strict left out for the tool ${tool.name}`)
    return {
      name,
      description: tool.description || undefined,
      parameters: strict ?? parameters,
      strict: strict === undefined ? undefined : true,
      native: fitNative(tool.native, fitting)
    }
  })
  const given = request.native?.tools ?? []
  const { protocol } = dialect
  const native = request.native?.protocol === protocol ? given.map((fields) => ({ native: { protocol, fields } })) : []
  if (native.length === 0) for (const tool of given) note(`tool of type ${String(tool.type)} left out`)
  return { functions, native, any: functions.length + native.length > 0, renamed }
}

export const fitToolChoice = (
  choice: ToolChoice | undefined,
  mayForce: boolean,
  { note }: Fitting
): ToolChoice | undefined => {
  if (choice === undefined || choice === "auto" || choice === "none") return choice
  if (mayForce) return choice === "required" ? choice : { name: portableName(choice.name) }
  note("forced tool choice sent as auto")
  return "auto"
}

export interface Format {
  /** What the protocol's own field should ask for. */
  readonly native?: JsonFormat | undefined
  /** What must be said in words. JSON mode without a schema also demands the word. */
  readonly instruction?: string | undefined
}

export const fitFormat = (format: JsonFormat | undefined, { dialect, note }: Fitting): Format => {
  if (format === undefined) return {}
  const mode = dialect.structuredOutput
  const name = portableName(format.name)
  const schema = format.schema && inlineRoot(format.schema)
  const isObject = schema === undefined || isPlainObjectSchema(schema)

  if (schema !== undefined && mode === "schema") {
    const strict = format.strict || dialect.strictFormat ? dialect.strictSchema?.(schema) : undefined
    if (dialect.strictFormat ? strict !== undefined : isObject || dialect.strictSchema === undefined) {
      if (format.strict && strict === undefined && dialect.strictSchema) note("strict left out for the reply's schema")
      return { native: { name, schema: strict ?? schema, strict: strict === undefined ? undefined : true } }
    }
  }
  const jsonMode = mode !== "prompt" && isObject && !dialect.strictFormat
  if (schema !== undefined || !jsonMode) note("the JSON format is asked for in words")
  const shape = schema === undefined ? "one JSON object" : `JSON that fits this JSON Schema: ${JSON.stringify(schema)}`
  return {
    native: jsonMode ? { name } : undefined,
    instruction: `Write no other text and no code fence. Reply with ${shape}`
  }
}
