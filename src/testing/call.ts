import type { IncomingHttpHeaders } from "node:http"
import type { ApiMode } from "../core/api-mode.ts"
import type { JsonObject } from "../core/json.ts"
import type { Signer } from "./signer.ts"

export type Protocol = Exclude<ApiMode, "acp">

/** A service that departs from its protocol's vendor. `codex` is of Responses; the rest are of Chat Completions. */
export type Dialect = "codex" | "deepseek" | "gemini" | "groq" | "kimi" | "mistral" | "openrouter"

/** A request that a fake received. */
export interface FakeRequest {
  readonly method: string
  /** With its query. */
  readonly path: string
  readonly headers: IncomingHttpHeaders
  /** The Bearer token, the key header's value, or a signed AWS request's access key id. */
  readonly key: string | undefined
  /** Undefined unless the path is that of a model call. */
  readonly protocol: Protocol | undefined
  readonly model: string
  readonly stream: boolean
  readonly body: JsonObject
  /** Why a strict rule refused it. */
  readonly rejection: string | undefined
  /** Whether its connection has closed. */
  readonly closed: boolean
}

/** A model call, as rules and wires see it. */
export interface Call {
  /** Its place among the requests of its fake. */
  readonly serial: number
  readonly path: string
  readonly headers: IncomingHttpHeaders
  readonly model: string
  readonly stream: boolean
  readonly body: JsonObject
  readonly dialect: Dialect | undefined
  readonly signer: Signer
}

/** An error before a wire gives it its shape. Status defaults to 400. */
export interface Problem {
  readonly message: string
  readonly status?: number | undefined
  readonly type?: string | undefined
  readonly code?: string | undefined
  readonly param?: string | undefined
  readonly details?: ReadonlyArray<JsonObject> | undefined
  readonly retryAfter?: number | undefined
}
