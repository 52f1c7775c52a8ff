import assert from "node:assert/strict"
import { once } from "node:events"
import { connect } from "node:net"
import { setTimeout as sleep } from "node:timers/promises"
import { onStage } from "../harness/stage.mjs"
import { median } from "../harness/statistics.mjs"

export const faultSubjects = ["locum", "ai-fallback", "ai-retry", "langchain", "portkey"]

const scenarios = [
  { title: "429, Retry-After 3600", primary: "throttled" },
  { title: "The same, in a second process", primary: "throttled", secondProcess: true },
  { title: "429, quota spent", primary: "spent" },
  { title: "402", primary: "unpaid" },
  { title: "401", primary: "unauthorised" },
  { title: "503", primary: "unavailable" },
  { title: "Connection refused", refused: true },
  { title: "200 with no choices", primary: "empty" },
  { title: "100 calls at once, 429", primary: "crowded", calls: 100, together: true },
  { title: "400 from both routes", primary: "invalid", backup: "invalid", hopeless: true },
  { title: "Stream: an error comes first", primary: "errorFirst", stream: true },
  { title: "Stream: a role, then an error", primary: "errorSecond", stream: true },
  { title: "Stream: cut after text", primary: "cut", stream: true },
  { title: "Stream: ends with no finish", primary: "unfinished", stream: true },
  { title: "Stream: stalls", primary: "stalled", stream: true },
  { title: "Stream: stalls, with a 0.5 s limit set", primary: "stalled", stream: true, limitSeconds: 0.5 },
  { title: "Stream: no headers, with a 0.5 s limit set", primary: "mute", stream: true, limitSeconds: 0.5 }
]

const CALLS = 20
const PATIENCE_MILLIS = 15_000
/** Locum promises that other processes know of a bench within this time. */
const SHARING_MILLIS = 250
/** A scenario that takes longer is left to wait while the next one starts. */
const HEAD_START_MILLIS = 1_500

/** The near end of an open connection: nothing listens on that port, and no other program is given it. */
const refusingPort = async (stage, upstream) => {
  const socket = connect(upstream.port, "127.0.0.1")
  await once(socket, "connect")
  stage.defer(() => socket.destroy())
  return socket.localPort
}

/** A subject's processes, warmed on healthy routes. Each `endure` makes a new client in them. */
const startSubject = async (stage, name) => {
  const caller = await stage.caller()
  const gateway = name === "portkey" ? await stage.gateway(name) : undefined
  const endure = (routes, { calls = CALLS, together, stream }) => {
    const job = gateway ? { client: "openai", routes: gateway.through(routes) } : { client: name, routes }
    return caller.ask("endure", { ...job, calls, together, stream, patienceMillis: PATIENCE_MILLIS })
  }
  for (const stream of [false, true]) {
    const outcomes = (await endure(stage.routes(), { calls: 5, stream })).map(({ outcome }) => outcome)
    assert.deepEqual(outcomes, Array(5).fill("answered"), `${name} fails on healthy routes`)
  }
  return { endure, connectionsTo: (port) => (gateway ?? caller).ask("connectionsTo", port) }
}

const summary = (results, calls) => {
  const outcomes = {}
  for (const { outcome } of results) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1
  if (results.length < calls) outcomes["not done"] = calls - results.length
  const times = results.map(({ millis }) => millis * 1_000)
  return times.length > 0 ? { outcomes, slowest: Math.max(...times), median: median(times) } : { outcomes }
}

const play = async (stage, upstream, [first, second], scenario) => {
  const { primary, backup, limitSeconds, refused, secondProcess, calls = CALLS } = scenario
  const primaryPort = refused ? await refusingPort(stage, upstream) : undefined
  const routes = stage.routes({ primary, backup, limitSeconds, primaryPort })
  if (secondProcess) {
    await first.endure(routes, scenario)
    await sleep(SHARING_MILLIS)
  }
  const before = await routes.tally()
  const results = await (secondProcess ? second : first).endure(routes, scenario)
  const after = await routes.tally()
  return {
    ...summary(results, calls),
    toPrimary: refused ? await first.connectionsTo(primaryPort) : after.primary - before.primary,
    toBackup: after.backup - before.backup
  }
}

export const runFaults = ({ upstream, faultSubjects: names, onProgress, onFailure }) =>
  onStage(upstream, async (stage) => {
    const rows = scenarios.map(({ title, hopeless }) => ({ title, hopeless, subjects: {} }))
    const plays = []
    for (const name of names) {
      onProgress(`faults, ${name}`)
      const fail = (error) => onFailure(`faults, ${name}`, error)
      const processes = await Promise.all([startSubject(stage, name), startSubject(stage, name)]).catch(fail)
      if (!processes) continue
      for (const [index, scenario] of scenarios.entries()) {
        plays.push(play(stage, upstream, processes, scenario).then((cell) => (rows[index].subjects[name] = cell), fail))
        await Promise.race([plays.at(-1), sleep(HEAD_START_MILLIS)])
      }
    }
    await Promise.all(plays)
    return names.length > 0 ? rows : []
  })
