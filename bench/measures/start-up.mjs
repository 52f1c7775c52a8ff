import assert from "node:assert/strict"
import { once } from "node:events"
import { basename, dirname } from "node:path"
import { text } from "node:stream/consumers"
import { start } from "../harness/processes.mjs"
import { cli } from "../harness/stage.mjs"
import { median } from "../harness/statistics.mjs"
import { answerOf, question } from "../inputs.mjs"
import { profiling } from "./samplers.mjs"

/** One run is discarded, since it warms the disk's cache. */
const medianOfRuns = async (count, run) => {
  const figures = []
  for (let index = 0; index <= count; index++) figures.push(await run())
  return median(figures.slice(1))
}

export const importCpu = (client) => (context) =>
  medianOfRuns(context.scaled(3), async () => {
    const caller = await context.stage.caller()
    const job = { client, routes: context.stage.routes() }
    const figure = await profiling(context, caller, () => caller.ask("firstCall", job))
    await caller.stop()
    return figure
  })

/** Microseconds from spawn to exit. The probe is left out, since loading it would be a part of the figure. */
const lifetime = (context, args, expected) =>
  medianOfRuns(context.scaled(9), async () => {
    const began = performance.now()
    const child = start(process.execPath, args, ["ignore", "pipe", "pipe"])
    const [output, notices] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")])
    const millis = performance.now() - began
    assert.equal(output.trim(), expected, `Wrong answer: ${output}${notices}`)
    return millis * 1_000
  })

export const emptyNode = (context) => lifetime(context, ["--eval", ""], "")

export const chatCommand = (context) => {
  const { stage, profile } = context
  const flags = profile ? ["--cpu-prof", "--cpu-prof-dir", dirname(profile), "--cpu-prof-name", basename(profile)] : []
  const args = [...flags, cli, "chat", "--home", stage.routes().home, question[0].content]
  return lifetime(context, args, answerOf("primary"))
}
