import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { Step } from "locum/testing"
import { pipeline } from "../../examples/agent-pipeline.ts"
import { briefing } from "../../examples/scheduled-job.ts"
import { rig, until } from "../support/rig.ts"

it.effect("the agent pipeline finishes when its provider runs dry after the tool call", () =>
  Effect.gen(function* () {
    const research = Step.answer({ toolCalls: [{ name: "research", arguments: { question: "Why is it blue?" } }] })
    const scripts = { a: [research, Step.fail("capacity")], b: ["It scatters light.", "Blue Skies"], c: "Rayleigh." }
    const { within, b, c } = yield* rig(scripts, { config: { delegation: { provider: "c", model: "small" } } })
    expect(yield* within(pipeline("Explain the sky"))).toEqual({
      title: "Blue Skies",
      answer: "It scatters light.",
      model: "model-b"
    })
    expect([c.count, JSON.stringify(b.requests[0]?.body)]).toEqual([1, expect.stringContaining("Rayleigh.")])
  })
)

it.effect("the scheduled job runs each weekday morning, on its fallback if need be", () =>
  Effect.gen(function* () {
    const config = { cron: { model_provider: "c", model: "nightly" } }
    const { within } = yield* rig({ c: [Step.fail("capacity"), "from c"] }, { config })
    const published: Array<string> = []
    yield* Effect.forkScoped(within(briefing((text) => Effect.sync(() => void published.push(text)))))
    // The test clock starts at midnight on a Thursday.
    for (const [hours, count] of [
      [7, 1],
      [24, 2]
    ] as const) {
      yield* TestClock.adjust(`${hours} hours`)
      yield* until(() => published.length === count)
    }
    expect(published).toEqual(["from b", "from c"])
  })
)
