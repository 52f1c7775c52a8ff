import * as Predicate from "effect/Predicate"
import { type JsonObject, parseObject } from "../core/json.ts"

// Other programs' JSON is read field by field, so that one odd field cannot cost the token beside it.

export const valueAt = (json: unknown, ...path: ReadonlyArray<string>): unknown =>
  path.reduce((value, key) => (Predicate.hasProperty(value, key) ? value[key] : undefined), json)

export const textAt = (json: unknown, ...path: ReadonlyArray<string>): string | undefined => {
  const value = valueAt(json, ...path)
  return typeof value === "string" && value !== "" ? value : undefined
}

/** Takes a number in quotes too. */
export const numberAt = (json: unknown, ...path: ReadonlyArray<string>): number | undefined => {
  const value = valueAt(json, ...path)
  const number = typeof value === "number" ? value : Number(textAt(value))
  return Number.isFinite(number) ? number : undefined
}

/** A JWT's claims, unverified, or `undefined` for any other token. */
export const claimsOf = (token: string | undefined): JsonObject | undefined =>
  parseObject(Buffer.from(token?.split(".")[1] ?? "", "base64url").toString())

/** When the token of an OAuth reply expires: by `expires_in`, which needs no agreement on the time, else by the JWT. */
export const expiryOf = (reply: unknown, token: string, now: number): number | undefined => {
  const lifetime = numberAt(reply, "expires_in")
  if (lifetime !== undefined) return now + lifetime * 1000
  const exp = numberAt(claimsOf(token), "exp")
  return exp === undefined ? undefined : exp * 1000
}

/** One word of printable ASCII, which is all that a header can be trusted to carry. */
export const isToken = (text: string): boolean => /^[!-~]+$/.test(text)
