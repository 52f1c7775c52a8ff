import * as Effect from "effect/Effect"
import type { Request } from "../core/request.ts"
import { kindLabel } from "../core/wording.ts"
import { Failover } from "../failover/Failover.ts"
import type { Route, Selector } from "../resolve/route.ts"
import type { LocumError } from "../core/errors.ts"

const PATIENCE_SECONDS = 60

/** As cheap as a call can be. A model that thinks past the cap has still answered. */
export const probeRequest: Request = {
  messages: [{ role: "user", parts: [{ type: "text", text: "Reply with the word OK." }] }],
  maxTokens: 32
}

export interface Probe {
  readonly ok: boolean
  /** `ok`, or the kind of failure. */
  readonly outcome: string
  /** The time that it took, or the failure in the provider's words. */
  readonly detail: string
}

/** A check must not wait as long as a real answer may. */
export const hurried = (route: Route, seconds: number = PATIENCE_SECONDS): Route => ({
  ...route,
  timeouts: { ...route.timeouts, request: Math.min(seconds, route.timeouts.request ?? Infinity) }
})

const failed = (error: LocumError): Probe => {
  if (error._tag === "ConfigError") return { ok: false, outcome: "config", detail: error.message }
  const detail = error.attempts.at(-1)?.detail ?? error.message
  return { ok: false, outcome: error.kind, detail: `${kindLabel[error.kind]}: ${detail}` }
}

/** Calls one of a chain's routes with failover, retries and waiting off. Run it with health in memory. */
export const probe = (selector: Selector, route: Route, seconds?: number): Effect.Effect<Probe, never, Failover> =>
  Effect.flatMap(Failover, ({ generate }) =>
    generate({
      selector,
      request: probeRequest,
      narrow: (chain) => ({
        ...chain,
        routes: [{ ...hurried(route, seconds), place: "primary" }],
        policy: { type: "main" },
        rules: { ...chain.rules, maxAttempts: 1, maxWaitSeconds: 0, minSwitchResetSeconds: 0 }
      })
    })
  ).pipe(
    Effect.match({
      onFailure: failed,
      onSuccess: ({ finish }) => {
        const detail = `answered in ${Math.round(finish.attempts.at(-1)?.millis ?? 0)} ms`
        return { ok: true, outcome: "ok", detail }
      }
    })
  )
