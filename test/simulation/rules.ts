// What the manual promises, worked out from the world's log alone. It shares no code with the loop or the resolver.
import type { Kind } from "locum"
import { type Call, type Route, type Scenario, TASK_TIMEOUT_SECONDS, windows } from "./scenario.ts"
import type { History } from "./simulate.ts"
import type { Sent } from "./world.ts"

export const isOn = (a: Pick<Sent, "site" | "model">, b: Pick<Sent, "site" | "model">): boolean =>
  a.site === b.site && a.model === b.model

export const isTask = ({ role }: Call): boolean => role === "auto_task" || role === "explicit_task"

const declared = (scenario: Scenario, { role, pin }: Call): ReadonlyArray<Route> => {
  const { main, legacyFallback, delegation } = scenario
  const fallbacks = [...scenario.fallbacks, ...(legacyFallback ? [legacyFallback] : [])]
  switch (role) {
    case "main":
      return [main, ...fallbacks]
    case "auto_task":
      return [main, ...scenario.autoChain, ...fallbacks]
    case "explicit_task":
      return [scenario.explicit, ...scenario.explicitChain, main]
    case "delegate":
      return [pin ?? delegation ?? main, ...(scenario.delegationFallbacks ?? (pin || delegation ? [] : fallbacks))]
    case "cron":
      return pin ? [pin] : [scenario.cron ?? main, ...fallbacks]
  }
}

export const chainOf = (scenario: Scenario, call: Call): ReadonlyArray<Route> =>
  declared(scenario, call).filter((route, index, all) => all.findIndex((other) => isOn(other, route)) === index)

/** `undefined` for an answer, which a refusal is. */
export const kindOf = ({ fault }: Sent): Kind | undefined => {
  if (fault === undefined || fault.type === "refusal") return undefined
  return fault.type === "status" ? fault.kind : fault.type === "redirect" ? "not_found" : "transient"
}

export const resetOf = ({ fault, closedAt }: Sent): number | undefined =>
  fault?.type === "status" && fault.resetSeconds !== undefined ? closedAt + fault.resetSeconds * 1000 : undefined

export const blamesKey = (sent: Sent): boolean => ["capacity", "auth", "rate_limit"].includes(kindOf(sent) ?? "")

/** Whether this failure's bench covers a route with a key. */
export const covers = (failure: Sent, route: Pick<Sent, "site" | "model">, key: string | undefined): boolean => {
  const kind = kindOf(failure)
  if (kind === "capacity" || kind === "auth") return failure.site === route.site && failure.keys[0] === key
  if (kind === "rate_limit") return isOn(failure, route) && failure.keys[0] === key
  return (kind === "transient" || kind === "not_found") && isOn(failure, route)
}

/** The caller hung up on it, so Locum may never have learnt how it went. */
export const wasAbandoned = ({ call, closedAt }: Sent): boolean =>
  closedAt >= call.at + (call.interruptAfter ?? Infinity)

/** The same, but not in the very millisecond at which it may also have failed. */
const benchesNothing = (sent: Sent) => {
  const ranOutOfTime = isTask(sent.call) && sent.closedAt - sent.at === TASK_TIMEOUT_SECONDS * 1000
  return ranOutOfTime || (wasAbandoned(sent) && sent.fault?.type === "stall")
}

/** A bench that may stand. The oracle knows a stated one's end exactly, and only the latest end of a guess. */
export interface Bench {
  readonly failure: Sent
  readonly until: number
  readonly isExact: boolean
}

/** A failure is benched once its retries are over, which is at most this much later. */
export const RETRY_WAIT_MILLIS = 8_000

const scheduleOf = (failure: Sent) =>
  kindOf(failure) === "transient" ? { first: 15_000, most: 300_000 } : { first: 60_000, most: 14_400_000 }

/** When a failure was benched and the earliest that this can end, if nothing in the log leaves it in doubt. */
export const sureBench = ({ sent, heard }: History, failure: Sent): { from: number; until: number } | undefined => {
  const { call, keys, closedAt } = failure
  if (!covers(failure, failure, keys[0]) || wasAbandoned(failure) || benchesNothing(failure)) return undefined
  const reset = resetOf(failure)
  if (reset !== undefined) return { from: closedAt, until: reset }
  const next = sent.slice(sent.indexOf(failure) + 1).find((other) => other.call === call)
  const caller = heard.find((one) => one.call === call)
  const from = next?.at ?? (caller?.outcome === "failed" ? caller.endedAt : undefined)
  if (from === undefined || (next !== undefined && covers(failure, next, next.keys[0]))) return undefined
  // Another call's bench may have cut the retries short, and then it is the only one.
  const hadCompany = sent.some((other) => other.call !== call && other.at <= from && covers(other, failure, keys[0]))
  return hadCompany ? undefined : { from, until: closedAt + scheduleOf(failure).first }
}

export const benchesOn = (
  { sent }: History,
  route: Route,
  key: string | undefined,
  by: number
): ReadonlyArray<Bench> => {
  const failures = sent.filter((one) => one.closedAt <= by && covers(one, route, key) && !benchesNothing(one))
  return failures.map((failure) => {
    const kind = kindOf(failure)
    const steps = failures.filter((other) => kindOf(other) === kind && other.closedAt <= failure.closedAt).length
    const { first, most } = scheduleOf(failure)
    const guess = failure.closedAt + Math.min(first * 2 ** (steps - 1), most) + RETRY_WAIT_MILLIS
    const reset = resetOf(failure)
    const mayClimb = reset === undefined || (kind === "capacity" && steps > 1 && guess > reset)
    return { failure, until: mayClimb ? guess : reset, isExact: !mayClimb }
  })
}

/** Where a failure, or its bench, lets a call go. `undefined` where the manual leaves it open. */
export const lets = (scenario: Scenario, call: Call, failure: Sent, from: Route, to: Route): boolean | undefined => {
  const chain = chainOf(scenario, call)
  const kind = kindOf(failure)
  const isPrimary = chain.indexOf(from) === 0
  if (kind === "content_policy" || (kind === "bad_request" && isPrimary)) return false
  if (call.role === "explicit_task" && isPrimary) {
    if (to === from || kind === "capacity") return kind !== "context_overflow"
    if (kind === "auth") return servesWithoutCredential(scenario, to)
    if (failure.fault?.type === "reset") return undefined
    return failure.fault?.type === "refused_connection" || failure.fault?.type === "stall"
  }
  if (kind !== "context_overflow") return true
  if (chain.indexOf(to) <= chain.indexOf(from)) return false
  const [small, large] = [windows[from.model], windows[to.model]]
  return small === undefined || large === undefined ? undefined : large > small
}

export const servesWithoutCredential = ({ explicit, explicitChain }: Scenario, to: Route): boolean =>
  to.site !== explicit.site && explicitChain.some((entry) => isOn(entry, to))
