import type { Failure } from "../core/failure.ts"
import { isRecord } from "./body.ts"
import { classify } from "./classify.ts"
import { readable } from "./message.ts"

export interface ClassifyErrorOptions {
  readonly provider?: string | undefined
  /** When the error was thrown, in epoch milliseconds. The default is the present. */
  readonly now?: number | undefined
}

type Thrown = Readonly<Record<string, unknown>>

/**
 * Classifies what the `openai` and `@anthropic-ai/sdk` clients throw. Anything that is neither a reply nor a network
 * fault, the caller's own abort included, is a `bad_request`: sending it again would not help.
 */
export const classifyError = (error: unknown, options: ClassifyErrorOptions = {}): Failure => {
  const thrown = isRecord(error) ? error : { message: String(error) }
  const status = typeof thrown.status === "number" ? thrown.status : undefined
  if (status === undefined && !thrown.error) return withoutReply(thrown)
  return classify({
    provider: options.provider,
    // An error event has no status of its own: it came inside a success.
    status: status ?? 200,
    headers: headersOf(thrown.headers),
    body: bodyOf(thrown),
    now: options.now ?? Date.now()
  })
}

const textOf = (value: unknown): string => (typeof value === "string" ? value : "")

const headersOf = (headers: unknown): Record<string, string> => {
  if (!isRecord(headers)) return {}
  const pairs = isIterable(headers) ? Array.from(headers).filter(Array.isArray) : Object.entries(headers)
  return Object.fromEntries(pairs.map(([name, value]) => [textOf(name), textOf(value)]))
}

const isIterable = (value: object): value is Iterable<unknown> => Symbol.iterator in value

/** The clients keep a JSON body in `error`, and any other in the message, after the status. */
const bodyOf = ({ error, message }: Thrown): string => {
  const text = textOf(message).replace(/^\d{3} (?:status code \(no body\)[^]*)?/, "")
  try {
    return error ? JSON.stringify({ error }) : text
  } catch {
    return text
  }
}

const withoutReply = (thrown: Thrown): Failure => {
  const causes = [thrown]
  for (let next = thrown.cause; isRecord(next) && causes.length < 5; next = next.cause) causes.push(next)
  const message =
    readable(causes.map((cause) => textOf(cause.message).replace(/\.$/, "")).join(": ")) || "Unknown error"
  const signs = [message, ...causes.flatMap(({ name, code }) => [textOf(name), textOf(code)])].join("\n")

  if (/timed ?out|timeout ?error|_timeout$/im.test(signs)) return { kind: "transient", cause: "timeout", message }
  if (/connection ?error|fetch failed|^terminated|^(?:econn|epipe|enotfound|eai_|und_err_)/im.test(signs)) {
    return { kind: "transient", cause: "connection", message }
  }
  if (/^syntaxerror|stream ended|ended without|missing finish_reason|malformed/im.test(signs)) {
    return { kind: "transient", cause: "invalid_reply", message }
  }
  return { kind: "bad_request", message }
}
