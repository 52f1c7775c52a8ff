import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { durationLabel, kindLabel, shorten } from "../../core/wording.ts"
import type { Bench } from "../../health/bench.ts"
import { Health } from "../../health/Health.ts"
import type { Expected } from "../failure.ts"
import type * as flags from "../flags.ts"
import { findProvider } from "../provider-name.ts"
import { isoTime } from "../routes.ts"
import { withRuntime } from "../runtime.ts"
import { report } from "../terminal/screen.ts"
import { bold, dim, type Line, oneLine, table, warn } from "../terminal/text.ts"

const benchJson = (bench: Bench, now: number) => ({
  provider: bench.provider,
  model: bench.model ?? null,
  endpoint: bench.endpoint,
  credential: bench.credential ?? null,
  kind: bench.kind,
  cause: bench.cause ?? null,
  message: bench.message,
  until: isoTime(bench.until),
  seconds_left: Math.ceil((bench.until - now) / 1000),
  stated: bench.stated,
  strikes: bench.strikes
})

const benchesTable = (benches: ReadonlyArray<Bench>, now: number): ReadonlyArray<Line> => {
  const [heading = "", ...rows] = table([
    ["Provider", "Model", "Credential", "Why", "Time left"].map(bold),
    ...benches.map((bench) => [
      bench.provider,
      bench.model ?? "any",
      bench.credential ?? "any",
      warn(kindLabel[bench.kind]),
      `${durationLabel((bench.until - now) / 1000)}${bench.stated ? ", as stated" : ""}`
    ])
  ])
  const detail = ({ endpoint, message }: Bench) =>
    table([[dim(`${endpoint}: ${shorten(oneLine(message), 160)}`)]], "  ")
  return [heading, ...benches.flatMap((bench, index) => [rows[index] ?? "", ...detail(bench)])]
}

export const showStatus: (json: boolean) => Effect.Effect<void, never, Health> = Effect.fnUntraced(function* (json) {
  const benches = yield* (yield* Health).active
  const now = yield* Clock.currentTimeMillis
  yield* report(
    json,
    { benches: benches.map((bench) => benchJson(bench, now)) },
    benches.length === 0 ? ["Nothing is benched."] : benchesTable(benches, now)
  )
})

export const status = ({ home, json }: flags.Input): Effect.Effect<void, Expected> =>
  withRuntime(showStatus(json), { home })

/** A provider that has left the config may still be benched, so the benches' own names count too. */
const benchesOf = Effect.fnUntraced(function* (given: string) {
  const isNamed = (name: string) => (bench: Bench) => bench.provider.toLowerCase() === name.toLowerCase()
  if ((yield* (yield* Health).active).some(isNamed(given))) return isNamed(given)
  return isNamed((yield* findProvider(given)).name)
})

export const reset = ({
  home,
  json,
  provider
}: flags.Input<typeof flags.someProvider>): Effect.Effect<void, Expected> =>
  withRuntime(
    Effect.gen(function* () {
      const cleared = yield* (yield* Health).reset(provider === undefined ? undefined : yield* benchesOf(provider))
      const now = yield* Clock.currentTimeMillis
      const names = [...new Set(cleared.map((bench) => bench.provider))].join(", ")
      yield* report(json, { cleared: cleared.map((bench) => benchJson(bench, now)) }, [
        cleared.length === 0
          ? "Nothing was benched."
          : `Cleared ${cleared.length} ${cleared.length === 1 ? "bench" : "benches"}, of ${names}.`
      ])
    }),
    { home }
  )
