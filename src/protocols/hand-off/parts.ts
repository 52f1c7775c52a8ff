import type { Media, Opaque, Reasoning, Seal, Text, ToolCall, ToolResult } from "../../core/request.ts"
import type { Fitting } from "./dialect.ts"
import { fitMedia } from "./media.ts"
import { withFittedNative } from "./native.ts"

export type Content = Text | Media | Opaque

export const text = (value: string): Text => ({ type: "text", text: value })

export const isBlank = (value: string): boolean => !/\S/.test(value)

export const textOf = (parts: ReadonlyArray<Content | Reasoning | ToolCall>, separator: string): string => {
  let joined = ""
  for (const part of parts)
    if (part.type === "text") joined = joined === "" ? part.text : joined + separator + part.text
  return joined
}

const isOwn = (seal: Seal, { target, dialect }: Fitting): boolean =>
  seal.origin === target.origin || seal.origin === dialect.protocol

const isSigned = (seal: Seal | undefined, fitting: Fitting): boolean =>
  Boolean(seal?.data) && seal !== undefined && isOwn(seal, fitting) && !fitting.target.withoutReasoning

/** The part with its own fields, and with a seal only if this route signed it. */
export const fitSealed = <A extends Text | ToolCall>(part: A, fitting: Fitting): A =>
  withFittedNative(
    part.seal === undefined || isSigned(part.seal, fitting) ? part : { ...part, seal: undefined },
    fitting
  )

/** Reasoning goes back to where it came from, or nowhere: as text it would read as part of the reply. */
export const fitReasoning = (part: Reasoning, fitting: Fitting): Reasoning | undefined => {
  if (isSigned(part.seal, fitting)) return part
  if (!fitting.dialect.unsignedReasoning || fitting.target.withoutReasoning) return undefined
  return part.seal === undefined || isOwn(part.seal, fitting) ? { type: "reasoning", text: part.text } : undefined
}

export const fitContent = (part: Content, fitting: Fitting): Content | undefined => {
  switch (part.type) {
    case "text": {
      const fitted = fitSealed(part, fitting)
      return fitted.seal === undefined && isBlank(fitted.text) ? undefined : fitted
    }
    case "media":
      return fitMedia(withFittedNative(part, fitting), fitting.dialect.protocol)
    case "opaque":
      if (part.native.protocol === fitting.dialect.protocol) return part
      fitting.note(`${part.native.protocol} block ${String(part.native.fields.type ?? "of unknown type")} left out`)
      return undefined
  }
}

export const fitContents = (parts: ReadonlyArray<Content>, fitting: Fitting): Array<Content> => {
  const fitted: Array<Content> = []
  for (const part of parts) {
    const kept = fitContent(part, fitting)
    if (kept !== undefined) fitted.push(kept)
  }
  return fitted
}

export interface Answer extends ToolResult {
  /** The name of the tool that was called. */
  readonly name: string
}

/** The one result that a call needs. Media that a result cannot hold are added to `displaced`. */
export const fitAnswer = (
  call: ToolCall,
  result: ToolResult | undefined,
  displaced: Array<Content>,
  fitting: Fitting
): Answer => {
  const { inResults, errorFlag } = fitting.dialect
  const isError = result?.isError ?? true
  const content: Array<Content> = []
  const before = displaced.length
  for (const part of fitContents(result?.content ?? [text("No result was recorded for this call.")], fitting)) {
    if (part.type !== "media" || (!isError && inResults?.(part))) content.push(part)
    else if (displaced.length > before) displaced.push(part)
    else displaced.push(text(`[Attached to the result of ${call.name}]`), part)
  }
  if (content.length === 0) content.push(text(displaced.length > before ? "(attached below)" : "(no output)"))
  if (isError && !errorFlag) content.unshift(text("Error:"))
  const native = result && withFittedNative(result, fitting).native
  return { type: "tool-result", id: call.id, name: call.name, content, isError, native }
}
