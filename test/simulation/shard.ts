// Plays `<count>` schedules from `<first seed>`, and prints one line of JSON: a `Verdict`.
import * as Effect from "effect/Effect"
import { loadProtocol } from "../../src/protocols/load.ts"
import { violationsIn } from "./invariants.ts"
import { simulate } from "./simulate.ts"
import { sites } from "./sites.ts"
import { storyOf } from "./story.ts"

export interface Verdict {
  readonly played: number
  readonly failure?: string
}

const [first = 1, count = 1] = process.argv.slice(2).map(Number)

const judge = async (): Promise<Verdict> => {
  for (let played = 0; played < count; played++) {
    const seed = first + played
    const history = await Effect.runPromise(simulate(seed))
    const violations = violationsIn(history)
    if (violations.length === 0) continue
    const replay = `Replay it with LOCUM_SEED=${seed} LOCUM_SCHEDULES=1 npx vitest run test/simulation`
    return { played, failure: [`Seed ${seed}`, ...violations, storyOf(history), replay].join("\n") }
  }
  return { played: count }
}

// A first `import()` takes real time, which the test clock would not wait for.
await Effect.runPromise(Effect.forEach(sites, ({ protocol }) => loadProtocol(protocol)))
console.log(JSON.stringify(await judge()))
