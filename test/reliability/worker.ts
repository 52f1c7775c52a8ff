// A process that uses a home: `<home> <job> [name]`. It prints a line for each thing that it has done.
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Effect from "effect/Effect"
import { rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { addFallback } from "../../src/config/edit.ts"
import { Health } from "../../src/health/Health.ts"
import { withFileLock } from "../../src/home/files.ts"
import { Locum } from "../../src/index.ts"

const [home = "", job = "", name = ""] = process.argv.slice(2)

// With this, passing the limit on file size fails the write as a full disk does, and does not end the process.
process.on("SIGXFSZ", () => {})

const locum = Locum.layer({ home, env: {}, onEvent: () => Effect.void })

const editConfig = Effect.gen(function* () {
  for (let n = 0; ; n++) {
    yield* addFallback(home, { provider: "openrouter", model: `${name}-${n}` })
    console.log(`${name}-${n}`)
  }
})

const editHealth = Effect.gen(function* () {
  const health = yield* Health
  for (let n = 0; ; n++) {
    const subject = { key: `${name}-${n}`, provider: "openrouter", endpoint: "http://127.0.0.1:1" }
    yield* health.fail({ subject, failure: { kind: "capacity", message: "Spent. ".repeat(2_000) }, seen: undefined })
    // Clears nothing, but waits for the write.
    yield* health.reset(() => false)
    console.log(subject.key)
  }
})

const askTwice = Effect.forEach([1, 2], () =>
  Effect.map(LanguageModel.generateText({ prompt: "Hi" }), ({ text }) => console.log(text))
)

const locked = <A>(effect: Effect.Effect<A>) => withFileLock(join(home, "shared"), effect)

/** Creating the mark fails if another process is inside too. */
const takeTurn = locked(
  Effect.gen(function* () {
    writeFileSync(join(home, "inside"), "", { flag: "wx" })
    yield* Effect.sleep(20)
    rmSync(join(home, "inside"))
  })
)

const takeTurns = Effect.promise(async () => {
  await Effect.runPromise(withFileLock(join(home, name), Effect.void))
  console.log("ready")
  for await (const _ of createInterface(process.stdin))
    console.log(await Effect.runPromise(Effect.as(takeTurn, "alone")))
})

const jobs: Record<string, Effect.Effect<unknown, { readonly message: string }>> = {
  config: editConfig,
  health: Effect.provide(editHealth, locum),
  ask: Effect.provide(askTwice, locum),
  hold: locked(
    Effect.andThen(
      Effect.sync(() => console.log("holding")),
      Effect.sleep("1 hour")
    )
  ),
  turns: takeTurns
}

await Effect.runPromise(
  Effect.catch(jobs[job] ?? Effect.die(`No such job: ${job}`), ({ message }) => Effect.sync(() => console.log(message)))
)
