import type { Credential } from "../credentials/credential.ts"
import { type Bench, type Benches, isActive, isOnTrial, statedEnd, type Subject } from "../health/bench.ts"
import type { Route } from "../resolve/route.ts"
import { perCredential } from "./per-credential.ts"
import type { Charge } from "./remedy.ts"

/**
 * How far a call will go against the benches.
 * - `obey`: only what is free, or has ended and is not being tried by another call.
 * - `ended`: whatever has ended, for a call that waited or has nowhere else to go.
 * - `guessed`: all but a reset that the provider stated.
 */
export type Admission = "obey" | "ended" | "guessed"

export const blocks = (bench: Bench, admission: Admission, now: number): boolean =>
  admission === "guessed"
    ? now < statedEnd(bench)
    : isActive(bench, now) || (admission === "obey" && isOnTrial(bench, now))

/** The benches as they would be if nothing were guessed. */
export const withoutGuesses = (benches: Benches): Benches =>
  new Map([...benches].map(([key, bench]) => [key, { ...bench, until: statedEnd(bench) }]))

/** Health follows the endpoint and the credential, not the provider's name. */
const keysOf = perCredential((route, credential): Readonly<Record<Charge, string>> => ({
  credential: `credential ${route.endpoint} ${credential.id}`,
  credential_for_model: `credential ${route.endpoint} ${credential.id} ${route.model}`,
  endpoint: `endpoint ${route.endpoint} ${route.apiMode} ${route.model}`
}))

export const subjectOf = (route: Route, credential: Credential, charge: Charge): Subject => ({
  key: keysOf(route, credential)[charge],
  provider: route.provider,
  endpoint: route.endpoint,
  model: charge === "credential" ? undefined : route.model,
  credential: charge === "endpoint" ? undefined : credential.source
})

const none: ReadonlyArray<Bench> = []

/** The benches, in force or ended, that a request on this route with this credential would be sent under. */
export const benchesOn = (benches: Benches, route: Route, credential: Credential): ReadonlyArray<Bench> => {
  if (benches.size === 0) return none
  const keys = keysOf(route, credential)
  return [benches.get(keys.endpoint), benches.get(keys.credential), benches.get(keys.credential_for_model)].filter(
    (bench) => bench !== undefined
  )
}

/** The bench that holds a route back for longest, with whichever credential is free soonest. */
export const soonestBench = (
  benches: Benches,
  route: Route,
  credentials: ReadonlyArray<Credential> = route.credentials
): Bench | undefined => {
  let soonest: Bench | undefined
  for (const credential of credentials) {
    const held = benchesOn(benches, route, credential)
    if (held.length === 0) return undefined
    const last = held.reduce((a, b) => (b.until > a.until ? b : a))
    if (soonest === undefined || last.until < soonest.until) soonest = last
  }
  return soonest
}
