import type { RouteName } from "../core/events.ts"
import type { Headers } from "../core/http.ts"
import { writeMarked } from "../core/long-integers.ts"
import type { Dialect, Wire } from "./dialects/dialect.ts"
import type { Outgoing } from "./port.ts"
import type { Problem } from "./problem.ts"

const percentEncoded = (text: string) =>
  Array.from(Buffer.from(text), (byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`).join("")

/** Visible ASCII stays as it is, so `decodeURIComponent` gives the name back. */
const headerValue = (text: string) => text.replace(/[^!-$&-~]+/g, percentEncoded)

export const routeHeaders = ({ provider, model }: RouteName): Headers => ({
  "x-locum-provider": headerValue(provider),
  "x-locum-model": headerValue(model)
})

export const sendJson = (outgoing: Outgoing, status: number, body: Wire, headers?: Headers): void =>
  outgoing.send(status, Object.assign({ "content-type": "application/json" }, headers), writeMarked(body))

/** The chain has had its retries already, so the SDKs are told to add none. */
export const sendProblem = (outgoing: Outgoing, dialect: Dialect, problem: Problem, now: number): void => {
  const wait = problem.retryAt && Math.max(1, Math.ceil((problem.retryAt.getTime() - now) / 1000))
  sendJson(outgoing, problem.status, dialect.error(problem), {
    "x-should-retry": "false",
    ...(wait && { "retry-after": String(wait) }),
    ...problem.headers
  })
}
