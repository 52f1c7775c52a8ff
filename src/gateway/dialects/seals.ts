import type { ApiMode } from "../../core/api-mode.ts"
import type { Json } from "../../core/json.ts"
import type { Part, Reasoning, Seal } from "../../core/request.ts"
import { asObject, asString } from "../../protocols/json.ts"
import { parseInner } from "./values.ts"

/**
 * A seal on its way through a client, inside a field that clients send back unread. The gateway keeps no state, so
 * this is how the next request still says who issued the signature.
 */
export interface Parcel {
  /** The sort of part that the seal is on. */
  readonly on: "reasoning" | "text" | "tool-call"
  readonly seal: Seal
  /** The reasoning's text or the call's id, where the dialect would not bring it back beside the seal. */
  readonly subject?: string | undefined
}

const PREFIX = "locum."

export const pack = ({ on, seal, subject }: Parcel): string =>
  PREFIX + Buffer.from(JSON.stringify({ on, origin: seal.origin, data: seal.data, subject })).toString("base64url")

/** `undefined` for a signature that did not come from `pack`. */
export const unpack = (signature: Json | undefined): Parcel | undefined => {
  if (typeof signature !== "string" || !signature.startsWith(PREFIX)) return undefined
  const { on, origin, data, subject } =
    parseInner(Buffer.from(signature.slice(PREFIX.length), "base64url").toString()) ?? {}
  if ((on !== "reasoning" && on !== "text" && on !== "tool-call") || typeof origin !== "string") return undefined
  return { on, seal: { origin, data: asString(data) }, subject: asString(subject) }
}

/** A signature that the client brought from elsewhere. Any route of the protocol may try it. */
export const foreign = (protocol: ApiMode, data: string | undefined): Seal => ({ origin: protocol, data })

/** Where Gemini's compatible endpoint keeps a tool call's signature. */
export const thoughtSignature = (extraContent: Json | undefined): string | undefined =>
  asString(asObject(asObject(extraContent)?.google)?.thought_signature)

/** Puts an assistant turn's seals back on their parts. A text's parcel follows the text; a call's names the call. */
export const resealed = (items: ReadonlyArray<Part | Parcel>): Array<Part> => {
  const parts: Array<Part> = []
  let calls: Map<string | undefined, Seal> | undefined
  for (const item of items) {
    if (!("on" in item)) {
      const seal = item.type === "tool-call" ? calls?.get(item.id) : undefined
      parts.push(item.type === "tool-call" && seal ? { ...item, seal } : item)
    } else if (item.on === "tool-call") {
      ;(calls ??= new Map()).set(item.subject, item.seal)
    } else if (item.on === "reasoning") {
      parts.push({ type: "reasoning", text: item.subject ?? "", seal: item.seal })
    } else {
      const last = parts.at(-1)
      if (last?.type === "text" && !last.seal) parts[parts.length - 1] = { ...last, seal: item.seal }
      else parts.push({ type: "text", text: "", seal: item.seal })
    }
  }
  return parts
}

/** Reads a reasoning block that has its text beside its signature. It may only be the carrier of another part's seal. */
export const signedReasoning = (text: string, signature: string | undefined, otherwise: Seal): Reasoning | Parcel => {
  const parcel = unpack(signature)
  if (parcel && parcel.on !== "reasoning") return parcel
  return { type: "reasoning", text, seal: parcel?.seal ?? (signature ? otherwise : undefined) }
}

/** The packed seal of a text or a tool call, if it holds a signature. */
export const carried = (on: "text" | "tool-call", seal: Seal | undefined, callId?: string): string | undefined =>
  seal?.data === undefined ? undefined : pack({ on, seal, subject: callId })
