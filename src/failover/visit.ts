import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { LocumEvent } from "../core/events.ts"
import type { Credential } from "../credentials/credential.ts"
import type { Bench } from "../health/bench.ts"
import { statedMillis } from "../health/cooldown.ts"
import { announceMove, nameOf } from "./announce.ts"
import type { Answer } from "./exchange.ts"
import { persist } from "./persist.ts"
import { blamesCredential, type Setback } from "./remedy.ts"
import type { Leg, Run } from "./run.ts"
import type { Admission } from "./standing.ts"

/** A credential that a call may use, with the benches it goes out under. */
export interface Pass {
  readonly credential: Credential
  readonly seen: ReadonlyArray<Bench>
}

/**
 * Works through a route's pool until one credential gets an answer or the route is to be left. `only` is the pass of a
 * single trial request against a stated reset.
 */
export const visit: (run: Run, leg: Leg, admission: Admission, only?: Pass) => Effect.Effect<Answer | undefined> =
  Effect.fnUntraced(function* (run, leg, admission, only) {
    const { pools, health, emit } = run.setup.machinery
    const { route } = leg
    const passedOver = new Set<Credential>()
    const isSpare = (credential: Credential) =>
      only === undefined &&
      !passedOver.has(credential) &&
      !leg.spent.has(credential) &&
      run.isFree(route, credential, admission)
    let failed: { readonly credential: Credential; readonly setback: Setback } | undefined

    while (true) {
      const credential = only?.credential ?? pools.choose(route, isSpare, run.conversation)
      if (credential === undefined) return undefined
      passedOver.add(credential)
      const seen = only?.seen ?? run.benches(route, credential)
      const isTrial = admission === "obey" && seen.length > 0
      const withdraw = isTrial ? yield* health.claimTrial(seen) : undefined
      if (isTrial && withdraw === undefined) continue

      const announce =
        failed === undefined
          ? announceMove(run, leg)
          : emit(
              LocumEvent.Rotated({
                route: nameOf(route),
                from: failed.credential.source,
                to: credential.source,
                kind: failed.setback.kind
              })
            )
      if (failed === undefined) leg.used++
      leg.wasSent = true
      const terms = { seen, admission, hasSpare: () => route.credentials.some(isSpare), mayRetry: only === undefined }
      const work = Effect.andThen(announce, persist(run, leg, terms, { credential, withoutReasoning: false }))
      const outcome = yield* withdraw ? Effect.ensuring(work, withdraw) : work
      if (Result.isSuccess(outcome)) return outcome.success

      const setback = outcome.failure
      leg.reason = setback
      const isStated = statedMillis(setback) !== undefined
      if (!isStated) leg.spent.add(credential)
      if (run.setup.outlet.spoke || (!isStated && !blamesCredential(setback))) leg.closed = true
      if (leg.closed || only || !blamesCredential(setback)) return undefined
      failed = { credential, setback }
    }
  })
