import * as Predicate from "effect/Predicate"
import type { Failure } from "../core/failure.ts"

const plainly: Readonly<Record<string, string>> = {
  ECONNREFUSED: "connection refused",
  ECONNRESET: "the connection was cut",
  EPIPE: "the connection was cut",
  EPROTO: "the TLS handshake failed. If the server speaks plain HTTP, its base URL starts with http://",
  ENOTFOUND: "host not found",
  EAI_AGAIN: "the host name could not be looked up"
}

/** Describes a socket's or a client's error by its innermost cause. */
export const connectionFailure = (error: unknown): Failure => {
  let root = error
  for (let depth = 0; depth < 5 && Predicate.hasProperty(root, "cause") && root.cause; depth++) root = root.cause
  const code = Predicate.hasProperty(root, "code") ? String(root.code) : ""
  const message = plainly[code] ?? ((root instanceof Error && root.message) || code || "the connection failed")
  return { kind: "transient", cause: code === "ETIMEDOUT" ? "timeout" : "connection", message }
}
