import type * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { type Effort, efforts } from "../core/effort.ts"
import { durationLabel } from "../core/wording.ts"
import type { Route } from "../resolve/route.ts"
import type { Setback } from "./remedy.ts"

const REQUEST_SECONDS = 1800
const SILENCE_SECONDS = 180
/** For local servers, which can take minutes to read a prompt, and for hard thinking. */
const LONG_SILENCE_SECONDS = 900

interface Limit {
  readonly at: number
  readonly seconds: number
  readonly what: string
  readonly charge: Setback["charge"]
}

/** Keeps one attempt's time limits, with one timer however many chunks arrive. */
export class Watchdog {
  readonly #clock: Clock.Clock
  readonly #overall: Limit
  readonly #staleSeconds: number
  #silenceSeconds: number
  #silentSince: number
  #hasOutput = false

  constructor(clock: Clock.Clock, { timeouts, local }: Route, effort: Effort | undefined, streams: boolean) {
    const now = clock.currentTimeMillisUnsafe()
    const thinksHard = effort !== undefined && efforts.indexOf(effort) >= efforts.indexOf("high")
    const usual = local || thinksHard ? LONG_SILENCE_SECONDS : SILENCE_SECONDS
    const request = timeouts.request ?? REQUEST_SECONDS
    const seconds = Math.min(request, timeouts.task ?? Infinity)
    // A task's deadline says that the task is in a hurry, not that the route is unwell.
    const charge = seconds === timeouts.task ? undefined : "endpoint"
    this.#clock = clock
    this.#overall = { at: now + seconds * 1000, seconds, what: "no whole answer in", charge }
    this.#staleSeconds = timeouts.stale ?? usual
    this.#silenceSeconds = timeouts.firstOutput ?? (streams ? usual : Infinity)
    this.#silentSince = now
  }

  /** Output has arrived, or the caller is ready for more. */
  heard(): void {
    this.#hasOutput = true
    this.#silenceSeconds = this.#staleSeconds
    this.#silentSince = this.#clock.currentTimeMillisUnsafe()
  }

  /** The caller is slow to take output, so the silence until the next `heard` is not the provider's. */
  pause(): void {
    this.#silentSince = Infinity
  }

  /** Fails when a limit has passed. */
  expiry(): Effect.Effect<never, Setback> {
    return Effect.suspend(() => {
      const now = this.#clock.currentTimeMillisUnsafe()
      const { at, seconds, what, charge } = this.#nearest()
      if (now >= at) {
        return Effect.fail({
          kind: "transient",
          cause: "timeout",
          charge,
          message: `${what} ${durationLabel(seconds)}`
        })
      }
      // Output may bring the nearest limit forward, but never to less than this from now.
      const nap = Math.min(at - now, this.#staleSeconds * 1000)
      return Effect.flatMap(this.#clock.sleep(Duration.millis(nap)), () => this.expiry())
    })
  }

  #nearest(): Limit {
    const seconds = this.#silenceSeconds
    const at = this.#silentSince + seconds * 1000
    if (at < this.#overall.at) {
      return { at, seconds, what: this.#hasOutput ? "the reply stalled for" : "no output in", charge: "endpoint" }
    }
    return this.#silentSince === Infinity ? { ...this.#overall, charge: undefined } : this.#overall
  }
}
