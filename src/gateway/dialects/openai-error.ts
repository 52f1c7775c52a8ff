import type { Problem } from "../problem.ts"
import { attemptsOf, type Wire } from "./dialect.ts"

const typeOf = (status: number) =>
  status === 429 ? "rate_limit_error" : status >= 500 ? "server_error" : "invalid_request_error"

/** The error body of both Chat Completions and Responses. */
export const openaiError = ({ status, code, message, param, attempts }: Problem): Wire => ({
  error: { message, type: typeOf(status), param: param ?? null, code, attempts: attempts && attemptsOf(attempts) }
})
