import { isDeepStrictEqual } from "node:util"
import {
  benchesOn,
  blamesKey,
  chainOf,
  covers,
  isOn,
  isTask,
  kindOf,
  lets,
  resetOf,
  RETRY_WAIT_MILLIS,
  servesWithoutCredential,
  sureBench,
  wasAbandoned
} from "./rules.ts"
import { type Route, TASK_TIMEOUT_SECONDS } from "./scenario.ts"
import type { Heard, History } from "./simulate.ts"
import { type Sent, toolInput, wordsOf } from "./world.ts"

const MINUTE = 60_000

/** One call within a history. */
interface Case extends History, Heard {
  readonly chain: ReadonlyArray<Route>
  readonly own: ReadonlyArray<Sent>
  readonly text: string
}

const caseOf = (history: History, heard: Heard): Case => ({
  ...history,
  ...heard,
  chain: chainOf(history.scenario, heard.call),
  own: history.sent.filter(({ call }) => call === heard.call),
  text: heard.parts.map((p) => (p.type === "text-delta" ? p.delta : p.type === "text" ? p.text : "")).join("")
})

type Invariant = (of: Case) => Iterable<string>

const label = ({ site, model }: Pick<Sent, "site" | "model">) => `${site?.host}/${model}`
const poolOf = ({ scenario }: Case, { site }: Route) => scenario.pools.get(site) ?? []
const sum = (numbers: ReadonlyArray<number>) => numbers.reduce((a, b) => a + b, 0)

/** Whether the call could go to a route at a time, once for each reading of what had happened by then. */
const readings = (of: Case, to: Route, at: number): ReadonlyArray<ReadonlyArray<boolean | undefined>> =>
  of.chain.map((from, index) => {
    const failures = of.own.filter((sent) => isOn(sent, from) && sent.closedAt <= at && kindOf(sent))
    if (index > 0 || of.call.role !== "explicit_task") {
      return failures.slice(-1).map((failure) => lets(of.scenario, of.call, failure, from, to))
    }
    const pool = poolOf(of, from)
    if (pool.length === 0) return [servesWithoutCredential(of.scenario, to)]
    const benched = pool.flatMap((key) => benchesOn(of, from, key, at)).map(({ failure }) => failure)
    return [...failures, ...benched].map((failure) => lets(of.scenario, of.call, failure, from, to))
  })

const mustReach = (of: Case, to: Route, at: number) => readings(of, to, at).every((each) => each.every(Boolean))

const mayReach = (of: Case, to: Route, at: number) =>
  readings(of, to, at).every((each) => each.length === 0 || each.some((reading) => reading !== false))

/** The benches that may have stood in the call's way up to a time: in force, or ended and on another call's trial. */
const obstacles = (of: Case, route: Route, key: string | undefined, by: number) =>
  benchesOn(of, route, key, by).filter(
    ({ failure, until }) =>
      until >= of.call.at ||
      of.sent.some(
        (other) =>
          other.call !== of.call &&
          other.at <= by &&
          other.at >= failure.closedAt &&
          other.closedAt + RETRY_WAIT_MILLIS >= of.call.at &&
          covers(failure, other, other.keys[0])
      )
  )

/** Output that the caller has seen ends the call, unless another route may carry it on. */
const isCommitted = ({ text, parts, scenario }: Case) =>
  parts.some(({ type }) => type === "tool-call") || (text !== "" && scenario.midStream !== "continue")

/** The keys of a route that the call passed over, though nothing can have benched them. */
const passedOver = (of: Case, route: Route, by: number) => {
  const here = of.own.filter((sent) => isOn(sent, route) && sent.at <= by)
  if (here.some((sent) => !blamesKey(sent)) || !mustReach(of, route, by)) return []
  return poolOf(of, route).filter(
    (key) => !here.some(({ keys }) => keys[0] === key) && obstacles(of, route, key, by).length === 0
  )
}

/** When it sent this, the call had another route that nothing can have benched. */
const hadRouteLeft = (of: Case, sent: Sent) =>
  of.chain.some((route) => !isOn(route, sent) && passedOver(of, route, sent.at).length > 0)

/** The pauses before each request, and after the last. */
const pausesOf = ({ own, call, endedAt }: Case) =>
  [...own, undefined].map((next, index) => {
    const last = own[index - 1]
    const mayRetry = last !== undefined && resetOf(last) === undefined && /transient|rate_limit/.test(`${kindOf(last)}`)
    const isRetry = mayRetry && next !== undefined && isOn(last, next) && last.keys[0] === next.keys[0]
    return { last, mayRetry, isRetry, millis: (next?.at ?? endedAt) - (last?.closedAt ?? call.at) }
  })

function* answered(of: Case) {
  const { chain, own, outcome, scenario, call, endedAt } = of
  if (outcome === "hung" || outcome === "crashed") {
    yield `it ${outcome}: ${String(of.error)}`
    return
  }
  const healthy = own.find((sent) => kindOf(sent) === undefined && !wasAbandoned(sent))
  if (healthy && (outcome === "failed" || healthy !== own.at(-1))) yield `the answer of ${label(healthy)} was dropped`

  for (const [index, route] of chain.entries()) {
    const later = own.find((sent) => chain.findIndex((other) => isOn(other, sent)) > index)
    const by = later?.at ?? (outcome === "failed" && !isCommitted(of) ? endedAt : undefined)
    if (by !== undefined) yield* passedOver(of, route, by).map((key) => `it passed over ${label(route)} with ${key}`)
  }
  if (outcome !== "failed" || isCommitted(of)) return

  const patience = Math.min(scenario.maxWaitSeconds, isTask(call) ? TASK_TIMEOUT_SECONDS : Infinity) * 1000
  const budget = patience - sum(pausesOf(of).map(({ millis }) => millis))
  for (const route of chain.filter((to) => mustReach(of, to, endedAt))) {
    const here = own.filter((sent) => isOn(sent, route))
    const last = here.at(-1)
    const hasAttempts = here.length < scenario.maxAttempts
    const isAlone = !of.sent.some((other) => other.call !== call && other.site === route.site && other.at <= endedAt)
    const isRetried = last && kindOf(last) === "transient" && !resetOf(last) && last.fault?.type !== "stall"
    // The trial of a far reset is a single request.
    const wasTrial =
      last && benchesOn(of, route, last.keys[0], last.at).some(({ failure }) => (resetOf(failure) ?? 0) > last.at)
    if (isRetried && !wasTrial && hasAttempts && isAlone && of.text === "") yield `it did not retry ${label(route)}`
    const hasRested = of.sent.every(
      ({ site, at, closedAt }) => site !== route.site || at > endedAt || closedAt + RETRY_WAIT_MILLIS + MINUTE < call.at
    )
    if (own.length === 0 && hasRested && poolOf(of, route).length > 0) yield `it gave ${label(route)} no trial`

    for (const key of poolOf(of, route)) {
      const benches = obstacles(of, route, key, endedAt)
      const stated = benches.filter(({ failure }) => (resetOf(failure) ?? -1) >= call.at)
      if (own.length === 0 && stated.length === 0) yield `it did not try the guessed bench of ${label(route)}`
      const isSpent = here.some((sent) => !resetOf(sent) && (sent.keys[0] === key || !blamesKey(sent)))
      const isKnown = stated.length > 0 && benches.every(({ isExact }) => isExact)
      const wait = Math.max(...benches.map(({ until }) => until)) - endedAt
      if (hasAttempts && !isSpent && isKnown && wait <= budget) yield `it did not wait ${wait} ms for ${label(route)}`
    }
  }
}

function* bounded(of: Case) {
  const { chain, own, scenario, endedAt, call } = of
  const pauses = pausesOf(of)
  for (const route of chain) {
    const here = own.filter((sent) => isOn(sent, route))
    const changes = here.filter((sent, index) => index > 0 && sent.keys[0] !== here[index - 1]?.keys[0]).length
    if (here.length - changes > scenario.maxAttempts) yield `it made ${here.length} requests to ${label(route)}`

    const remains = (next: Route) =>
      !own.some((sent) => isOn(sent, next) && sent.at < (here.at(-1)?.at ?? 0)) &&
      mustReach(of, next, endedAt) &&
      poolOf(of, next).some((key) => benchesOn(of, next, key, endedAt).length === 0)
    if (here.length === 0 || !chain.slice(chain.indexOf(route) + 1).some(remains)) continue
    const retries = pauses.filter(({ last, isRetry }) => isRetry && last && isOn(last, route))
    if (sum(retries.map(({ millis }) => millis)) >= 1_000) yield `it dawdled on ${label(route)} with a route left`
    if (retries.some(({ last }) => last?.fault?.type === "stall")) yield `it retried a timeout with a route left`
  }

  const waits = pauses.flatMap(({ millis, isRetry, mayRetry }) =>
    isRetry ? [] : [millis - (mayRetry ? RETRY_WAIT_MILLIS : 0)]
  )
  const stays = scenario.minSwitchSeconds * scenario.maxAttempts * chain.length
  const waited = sum(waits.filter((millis) => millis > 0))
  if (waited > (scenario.maxWaitSeconds + stays) * 1000) yield `it waited ${waited} ms`
  if (pauses.some(({ millis }) => millis < 0)) yield "a connection stayed open"
  if (endedAt > call.at + (call.interruptAfter ?? Infinity)) yield "it outlived its interruption"
  if (isTask(call) && own.some(({ at, closedAt }) => closedAt - at > TASK_TIMEOUT_SECONDS * 1000)) {
    yield "a request outlived the task's timeout"
  }
  if (of.timersLeft > 0) yield `${of.timersLeft} timers were left`
}

function* keysStayHome({ own, scenario }: Case) {
  for (const { site, host, keys } of own) {
    const allowed = (site && scenario.pools.get(site)) ?? []
    yield* keys.filter((key) => !allowed.includes(key)).map((key) => `${key} reached ${host}`)
  }
}

function* onlyDeclared(of: Case) {
  for (const sent of of.own) {
    const route = of.chain.find((one) => isOn(one, sent))
    if (route === undefined) yield `${sent.host}/${sent.model} is not in its chain`
    else if (!mayReach(of, route, sent.at)) yield `it may not go on to ${label(sent)}`
  }
}

function* resetsObeyed(of: Case) {
  for (const sent of of.own) {
    for (const failure of of.sent) {
      const isInForce = failure.closedAt < sent.at && sent.at < (resetOf(failure) ?? 0) && !wasAbandoned(failure)
      if (!isInForce || !covers(failure, sent, sent.keys[0])) continue
      const since = of.sent.filter(
        (other) => other !== sent && other.closedAt > failure.closedAt && covers(failure, other, other.keys[0])
      )
      if (since.some((other) => kindOf(other) === undefined && other.closedAt <= sent.at)) continue
      const isTooSoon = (other: Sent) =>
        other.at > failure.closedAt && other.at <= sent.at && sent.at < other.at + MINUTE
      const isDue = sent.at >= failure.closedAt + MINUTE && !since.some(isTooSoon)
      if (!isDue || hadRouteLeft(of, sent))
        yield `at ${sent.at} it ignored the reset that was stated at ${failure.closedAt}`
    }
  }
}

function* backupIsKept(of: Case) {
  for (const failure of of.sent) {
    const bench = sureBench(of, failure)
    if (bench === undefined || of.call.at <= bench.from) continue
    const under = of.sent.filter((one) => one.closedAt >= bench.from && covers(failure, one, one.keys[0]))
    for (const sent of under.filter(({ call }) => call === of.call)) {
      const ended = under.filter(({ closedAt }) => closedAt <= sent.at)
      if (ended.some((one) => kindOf(one) === undefined) || !hadRouteLeft(of, sent)) continue
      if (sent.at < bench.until) yield `at ${sent.at} it ignored the bench of ${bench.from}`
      // A call that stays for a near reset does not ask for the trial.
      if (of.scenario.minSwitchSeconds > 0) continue
      const isTrial = (other: Sent) =>
        other.call.at > bench.from &&
        other.at <= sent.at &&
        sent.at < Math.min(other.closedAt, other.call.at + MINUTE) &&
        ended.every(({ closedAt }) => closedAt + RETRY_WAIT_MILLIS < other.call.at) &&
        of.heard.some((heard) => heard.call === other.call && hadRouteLeft(caseOf(of, heard), other))
      if (under.some((other) => other !== sent && isTrial(other))) yield `at ${sent.at} it joined another call's trial`
    }
  }
}

function* outputIsHonest(of: Case) {
  const { call, parts, text, outcome, own, error, scenario } = of
  const whole = wordsOf(call).join("")
  const inputs = parts.flatMap((part) => (part.type === "tool-call" ? [part.params] : []))
  const finishes = parts.filter(({ type }) => type === "finish").length
  if (inputs.length > 1 || inputs.some((input) => !isDeepStrictEqual(input, toolInput))) yield "a tool call is wrong"
  if (own.at(-1)?.fault?.type === "refusal") return
  if (!whole.startsWith(text)) yield `it said "${text}"`
  if (outcome === "answered") {
    const isWhole = text === whole && inputs.length === Number(call.usesTool) && own.at(-1)?.fault === undefined
    if (!isWhole || finishes !== 1) yield `"${text}" was passed off as whole`
  }
  if (outcome !== "failed" || typeof error !== "object") return
  if (finishes > 0) yield "a failed call has a finish"
  if (scenario.midStream === "buffer" && text !== "") yield "a buffered call let output through"
  const held = error._tag === "PartialOutputError" ? error.partial : []
  if (held.map((part) => (part.type === "text" ? part.text : "")).join("") !== text) yield "the error lacks the output"
}

const invariants: Readonly<Record<string, Invariant>> = {
  "a healthy route answers": answered,
  "attempts and waits are bounded": bounded,
  "no key reaches a foreign host": keysStayHome,
  "only declared routes are called": onlyDeclared,
  "a stated reset is obeyed": resetsObeyed,
  "calls keep to the backup until one has tried the route": backupIsKept,
  "no output is repeated or passed off as whole": outputIsHonest
}

export const violationsIn = (history: History): ReadonlyArray<string> =>
  history.heard.flatMap((heard) => {
    const of = caseOf(history, heard)
    return Object.entries(invariants).flatMap(([name, check]) =>
      Array.from(check(of), (problem) => `Broken: ${name}. Call ${heard.call.id}: ${problem}.`)
    )
  })
