import type * as Response from "effect/ai/Response"
import type { Finish } from "../core/reply.ts"

/** Who answered a call, what it used, and every request and skip on the way. */
export type AnsweredBy = Pick<Finish, "provider" | "model" | "nativeReason" | "usage" | "attempts">

type Parts = ReadonlyArray<Pick<Response.AnyPart, "type" | "metadata">>

/** Reads a response, or a stream's parts. Gives `undefined` if they did not come from Locum or have no finish yet. */
export const answeredBy = (source: { readonly content: Parts } | Parts): AnsweredBy | undefined => {
  const finish = ("content" in source ? source.content : source).findLast(({ type }) => type === "finish")
  return (finish?.metadata.locum ?? undefined) as AnsweredBy | undefined
}
