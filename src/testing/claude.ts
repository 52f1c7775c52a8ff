import type { JsonObject } from "../core/json.ts"
import { type Field, isList, isObject, objects } from "./json.ts"

export interface Claude {
  readonly family: string
  /** 406 for 4.6. */
  readonly version: number
}

/** Reads `claude-opus-4-6`, `claude-3-7-sonnet-20250219` and Bedrock's forms. Other names get no model's rules. */
export const claudeOf = (model: string): Claude | undefined => {
  const match = /claude-(?:([a-z]+)-)?(\d)(?:[-.](\d{1,2})(?!\d))?(?:-([a-z]+))?/.exec(model)
  if (!match) return undefined
  return { family: match[1] ?? match[4] ?? "", version: Number(match[2]) * 100 + Number(match[3] ?? 0) }
}

export const blocksOf = (content: Field): ReadonlyArray<JsonObject> =>
  typeof content === "string" ? [{ type: "text", text: content }] : objects(content)

const canonical = (value: Field): unknown => {
  if (isList(value)) return value.map(canonical)
  if (!isObject(value)) return value
  const keys = Object.keys(value).filter((key) => key !== "cache_control")
  return keys.sort().map((key) => [key, canonical(value[key])])
}

/** What thinking is bound to from 5.1 on: the system prompt, the tools, and the messages before `end`. */
export const bindingOf = (model: string, body: JsonObject, end?: number): string => {
  if ((claudeOf(model)?.version ?? 0) < 501) return ""
  const earlier = objects(body.messages).slice(0, end)
  const messages = earlier.map(({ role, content }) => [role ?? null, blocksOf(content)])
  return JSON.stringify(canonical([blocksOf(body.system), objects(body.tools), messages]))
}
