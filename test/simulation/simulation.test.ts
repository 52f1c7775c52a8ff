// For a longer run: LOCUM_SCHEDULES=200000 npx vitest run test/simulation
import * as Effect from "effect/Effect"
import { availableParallelism } from "node:os"
import { describe, expect, it, onTestFinished } from "vitest"
import { loadProtocol } from "../../src/protocols/load.ts"
import { bundle, startChild } from "../support/child.ts"
import type { Verdict } from "./shard.ts"
import { simulate } from "./simulate.ts"
import { sites } from "./sites.ts"
import { storyOf } from "./story.ts"

const firstSeed = Number(process.env.LOCUM_SEED ?? 1)
const schedules = Number(process.env.LOCUM_SCHEDULES ?? 2_000)
/** With fewer, a process would spend most of its time warming up. */
const SMALLEST_SHARE = 500

describe("random chains, faults and calls", () => {
  it(`keep every invariant over ${schedules} schedules`, { timeout: 60_000 + schedules * 200 }, async () => {
    const shard = await bundle(new URL("shard.ts", import.meta.url))
    onTestFinished(shard.remove)
    const share = Math.max(SMALLEST_SHARE, Math.ceil(schedules / availableParallelism()))
    const play = async (skipped: number) => {
      const child = startChild(shard, [firstSeed + skipped, Math.min(share, schedules - skipped)].map(String))
      const { played, failure }: Verdict = JSON.parse(await child.line())
      return failure === undefined ? played : expect.fail(failure)
    }
    const played = await Promise.all(Array.from({ length: Math.ceil(schedules / share) }, (_, n) => play(n * share)))
    expect(played.reduce((a, b) => a + b)).toBe(schedules)
  })

  it("play out the same from the same seed", async () => {
    await Effect.runPromise(Effect.forEach(sites, ({ protocol }) => loadProtocol(protocol)))
    const story = (seed: number) => Effect.runPromise(Effect.map(simulate(seed), storyOf))
    for (let seed = 1; seed <= 10; seed++) expect(await story(seed)).toBe(await story(seed))
  })
})
