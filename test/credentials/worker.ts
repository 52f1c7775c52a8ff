// A process that uses a home: `<home> <origin> calls <count>` or `<home> <origin> add <prefix>`.
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { text } from "node:stream/consumers"
import { addKey } from "../../src/credentials/manage.ts"
import { readStored } from "../../src/credentials/stored.ts"
import { credentialsIn, times, token } from "./runtime.ts"

const [home = "", origin = "", job, argument = ""] = process.argv.slice(2)

// With this, passing the limit on file size fails the write as a full disk does, and does not end the process.
process.on("SIGXFSZ", () => {})

const calls = Effect.gen(function* () {
  const pool = (yield* readStored(home)).pool("nous")
  console.log("ready")
  yield* Effect.promise(() => text(process.stdin))
  const outcomes = yield* Effect.forEach(pool, (credential) =>
    times(
      Number(argument),
      Effect.catch(token(credential), ({ kind, message }) => Effect.succeed(`${kind}: ${message}`))
    )
  )
  console.log([...new Set(outcomes.flat())].join(" "))
})

const add = Effect.gen(function* () {
  for (let n = 0; ; n++) {
    yield* addKey(home, "openai", Redacted.make(`${argument}-${n}`))
    console.log(`${argument}-${n}`)
  }
}).pipe(Effect.catch((error) => Effect.sync(() => console.log(error.message))))

await Effect.runPromise(Effect.provide(job === "add" ? add : calls, credentialsIn(home, origin)))
