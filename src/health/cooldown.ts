import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import type { Failure, Kind } from "../core/failure.ts"
import { type Bench, isActive, statedEnd, type Subject } from "./bench.ts"

/** How long to bench when the provider does not say. A schedule that ends stays on its last delay. */
export interface Cooldowns {
  readonly standard: Schedule.Schedule<unknown, Kind>
  readonly transient: Schedule.Schedule<unknown, Kind>
}

const doubling = (from: Duration.Input, to: Duration.Input) =>
  Schedule.min([Schedule.exponential(from), Schedule.spaced(to)])

export const defaultCooldowns: Cooldowns = {
  standard: doubling("60 seconds", "4 hours"),
  transient: doubling("15 seconds", "5 minutes")
}

const MAX_STRIKES = 64
/** Keeps an absurd stated reset within what a `Date` can hold. */
const MAX_BENCH_MILLIS = 366 * 24 * 3_600_000

/** A schedule's state cannot be stored, so it is replayed from the count of strikes. */
const delayAt = Effect.fnUntraced(function* (cooldowns: Cooldowns, kind: Kind, strikes: number) {
  const step = yield* Schedule.toStep(kind === "transient" ? cooldowns.transient : cooldowns.standard)
  let delay = 0
  let elapsed = 0
  for (let strike = 0; strike < strikes; strike++) {
    const next = yield* Effect.option(step(elapsed, kind))
    if (Option.isNone(next)) break
    delay = Duration.toMillis(next.value[1])
    elapsed += delay
  }
  return delay
})

/** The wait that a failure states, for the kinds that waiting can mend. */
export const statedMillis = ({ kind, resetSeconds }: Failure): number | undefined =>
  resetSeconds !== undefined && (kind === "capacity" || kind === "rate_limit" || kind === "transient")
    ? Math.ceil(resetSeconds * 1000)
    : undefined

export interface Blame {
  readonly subject: Subject
  readonly failure: Failure
  /** The subject's bench as it stood when the request was sent. */
  readonly seen: Bench | undefined
}

/** The bench that a failure earns, given the one that stands now. */
export const benchFor: (
  blame: Blame,
  standing: Bench | undefined,
  cooldowns: Cooldowns,
  now: number
) => Effect.Effect<Bench> = Effect.fnUntraced(function* ({ subject, failure, seen }, standing, cooldowns, now) {
  const { kind, cause, message } = failure
  const stated = statedMillis(failure)
  const previous = standing?.kind === kind ? standing : undefined
  // Only a request sent after the last failure, and failing after its bench, is news. The rest are one burst.
  const again = previous !== undefined && previous.failedAt === seen?.failedAt && !isActive(previous, now)
  const climbs = stated === undefined || (again && kind === "capacity")
  const before = previous?.strikes ?? 0
  const strikes = climbs && (again || before === 0) ? Math.min(before + 1, MAX_STRIKES) : before
  const guessed = climbs ? yield* delayAt(cooldowns, kind, strikes) : 0
  const until = now + Math.min(Math.max(stated ?? 0, guessed), MAX_BENCH_MILLIS)
  const bench = { ...subject, kind, cause, message, failedAt: now, until, strikes, stated: (stated ?? -1) >= guessed }
  return outlasting(bench, now + (stated ?? 0))
})

/** Of two benches on one subject, the later deadline wins. */
export const laterOf = (standing: Bench | undefined, fresh: Bench): Bench =>
  standing !== undefined && standing.until > fresh.until
    ? outlasting(
        { ...standing, failedAt: Math.max(standing.failedAt, fresh.failedAt), trial: undefined },
        statedEnd(fresh)
      )
    : outlasting(fresh, standing ? statedEnd(standing) : 0)

/** A call with nowhere else to go tries a guess, so a guess must remember the stated reset within it. */
const outlasting = (bench: Bench, statedUntil: number): Bench =>
  !bench.stated && statedUntil > Math.max(bench.failedAt, statedEnd(bench))
    ? { ...bench, statedUntil: Math.min(statedUntil, bench.until) }
    : bench
