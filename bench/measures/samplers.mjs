// A sampler takes one figure from fresh processes. Its context has the stage, `scaled` for --quick, and the profile's path.
import assert from "node:assert/strict"

export const forEach = (subjects, samplerOf) => Object.fromEntries(subjects.map((name) => [name, samplerOf(name)]))

/** Profiles the subject for as long as `work` takes, if a profile is wanted. */
export const profiling = async ({ profile }, subject, work) => {
  if (profile) await subject.ask("startProfile")
  const result = await work()
  if (profile) await subject.ask("saveProfile", profile)
  return result
}

/** Microseconds of the subject's CPU for a call, divided by `per`. */
const cpuOf = async (context, subject, caller, { smallFirst = 0, warmUp, calls, concurrency, per = 1 }) => {
  await caller.ask("repeat", { count: context.scaled(smallFirst), concurrency: 8, small: true })
  await caller.ask("repeat", { count: context.scaled(warmUp), concurrency })
  return profiling(context, subject, async () => {
    const count = context.scaled(calls)
    const before = await subject.ask("cpuMicros")
    await caller.ask("repeat", { count, concurrency })
    return ((await subject.ask("cpuMicros")) - before) / count / per
  })
}

/** Nothing may be answered from a cache, tried twice, or sent in part. */
const checkTraffic = async ({ scaled }, routes, { workload, smallFirst = 0, warmUp, calls }) => {
  const tally = await routes.tally()
  const full = scaled(warmUp) + scaled(calls)
  const made = scaled(smallFirst) + full
  const expected = workload.from === "backup" ? [1, made] : [made, 0]
  assert.deepEqual(
    [tally.primary, tally.backup],
    expected,
    `The upstream saw ${JSON.stringify(tally)} in ${made} calls`
  )
  if (workload.name === "answer")
    assert.ok(tally.bytes >= full * (workload.kilobytes ?? 0) * 1_000, "Requests were cut")
}

export const callerOf = async (stage, client, routes, workload) => {
  const caller = await stage.caller()
  await caller.ask("prepare", { client, routes, workload })
  return caller
}

export const libraryCpu = (client, load) => async (context) => {
  const routes = context.stage.routes(load.routes)
  const caller = await callerOf(context.stage, client, routes, load.workload)
  const figure = await cpuOf(context, caller, caller, load)
  await checkTraffic(context, routes, load)
  return figure
}

export const pureCpu = (client, load) => async (context) => {
  const caller = await callerOf(context.stage, client, {}, load.workload)
  return cpuOf(context, caller, caller, load)
}

/** A gateway, and a caller that is ready to load it. */
export const loadedGateway = async (stage, name, { routes: options, workload, dialect }) => {
  const routes = stage.routes(options)
  const gateway = await stage.gateway(name, routes)
  const caller = await callerOf(stage, "floor", { ...gateway.through(routes), dialect }, workload)
  return { routes, gateway, caller }
}

export const gatewayCpu = (name, load) => async (context) => {
  const { routes, gateway, caller } = await loadedGateway(context.stage, name, load)
  const figure = await cpuOf(context, gateway, caller, load)
  await checkTraffic(context, routes, load)
  return figure
}

/** The median through the gateway, less the median straight to the upstream, in microseconds. */
export const gatewayLatency = (name, load) => async (context) => {
  const { stage, scaled } = context
  const { routes, gateway, caller } = await loadedGateway(stage, name, load)
  const direct = await callerOf(stage, "floor", stage.routes(), load.workload)
  for (const each of [direct, caller]) await each.ask("repeat", { count: scaled(load.warmUp), concurrency: 8 })
  const timed = { count: scaled(load.calls) }
  const through = await profiling(context, gateway, () => caller.ask("repeat", timed))
  await checkTraffic(context, routes, load)
  return (through - (await direct.ask("repeat", timed))) * 1_000
}
