import { type Json, type JsonObject, parseObject } from "../../core/json.ts"
import type { JsonFormat, Media, Tool, ToolCall } from "../../core/request.ts"
import { exactOf } from "../../core/tool-arguments.ts"
import { pdf } from "../../protocols/hand-off/media.ts"
import { asString } from "../../protocols/json.ts"
import { nestsTooDeep } from "./nesting.ts"
import { boolean, InvalidRequest, object, optional, type Read, string } from "./fields.ts"

/** For JSON inside a string. */
export const parseInner = (text: string): JsonObject | undefined => (nestsTooDeep(text) ? undefined : parseObject(text))

/** Old tool arguments that do not parse must not end a conversation. */
export const toolArguments = (given: string | JsonObject): Pick<ToolCall, "input" | "exact"> => {
  const input = typeof given === "string" ? parseInner(given) : given
  return input === undefined ? { input: {} } : { input, exact: exactOf(given) }
}

export const webAddress: Read<URL> = (value, path) => {
  const url = URL.parse(string(value, path))
  if (url?.protocol === "https:" || url?.protocol === "http:") return url
  throw new InvalidRequest(path, "must be an http or https address, or base64 data.")
}

/** Reads a base64 `data:` URL, or an address whose content is taken to be of type `assumed`. */
export const mediaAt = (value: Json | undefined, path: string, assumed: string): Omit<Media, "native"> => {
  const address = string(value, path)
  const head = /^data:([^;,]*)[^,]*;base64,/i.exec(address.slice(0, 256))
  return head
    ? { type: "media", mediaType: head[1] || assumed, data: address.slice(head[0].length) }
    : { type: "media", mediaType: assumed, data: webAddress(address, path) }
}

export const ANY_IMAGE = "image/*"

/** Reads OpenAI's `file_data`, which is a `data:` URL or bare base64. */
export const inlineFile = (file: JsonObject, path: string): Omit<Media, "native"> => {
  const data = string(file.file_data, `${path}.file_data`)
  const fileName = optional(string, file.filename, `${path}.filename`)
  return data.startsWith("data:")
    ? { ...mediaAt(data, `${path}.file_data`, pdf), fileName }
    : { type: "media", mediaType: pdf, data, fileName }
}

const NO_PARAMETERS = { type: "object", properties: {} }

/** Reads what the three dialects' function tools share. */
export const functionTool = (tool: JsonObject, path: string, schemaField: string = "parameters"): Tool => ({
  name: string(tool.name, `${path}.name`),
  description: optional(string, tool.description, `${path}.description`),
  parameters: optional(object, tool[schemaField], `${path}.${schemaField}`) ?? NO_PARAMETERS,
  strict: optional(boolean, tool.strict, `${path}.strict`)
})

export const paragraphs = (...texts: ReadonlyArray<string | undefined>): string | undefined =>
  texts.filter(Boolean).join("\n\n") || undefined

/** A format's description guides the model, and only the schema has room for it in every protocol. */
export const schemaFormat = (format: JsonObject, path: string): JsonFormat => {
  const schema = optional(object, format.schema, `${path}.schema`)
  const purpose = optional(string, format.description, `${path}.description`)
  const description = purpose && paragraphs(purpose, asString(schema?.description))
  return {
    name: optional(string, format.name, `${path}.name`) ?? "response",
    schema: schema && description ? { ...schema, description } : schema,
    strict: optional(boolean, format.strict, `${path}.strict`)
  }
}
