import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { list } from "../../credentials/manage.ts"
import type { Failover } from "../../failover/Failover.ts"
import { loadProtocol } from "../../protocols/load.ts"
import type { Route, Selector } from "../../resolve/route.ts"
import { Settings } from "../../resolve/Settings.ts"
import { probe } from "../probe.ts"
import { poolLabel } from "../routes.ts"

export interface Finding {
  readonly ok: boolean
  /** `ok`, `unusable`, or the kind of failure. */
  readonly outcome: string
  readonly detail: string
  /** About those of a pool's credentials that fail while another works. */
  readonly warnings: ReadonlyArray<string>
}

const unusable = (detail: string): Finding => ({ ok: false, outcome: "unusable", detail, warnings: [] })

/** Finds what can be found without a request. */
export const examineOffline: (route: Route) => Effect.Effect<Finding, never, Settings> = Effect.fnUntraced(
  function* (route) {
    if (route.unusable !== undefined) return unusable(route.unusable)
    const protocol = yield* Effect.result(loadProtocol(route.apiMode))
    if (Result.isFailure(protocol)) return unusable(protocol.failure.message)
    const { home } = yield* Settings
    const saved = home === undefined ? [] : (yield* list(home, route.provider)).credentials
    const warnings = route.credentials
      .filter(({ id }) => saved.some((each) => each.id === id && each.status === "signed_out"))
      .map(({ source }) => `${source} is signed out. Run: locum auth add ${route.provider} --type oauth`)
    return warnings.length === route.credentials.length
      ? unusable(warnings.join(" "))
      : { ok: true, outcome: "ok", detail: poolLabel(route), warnings }
  }
)

/** Calls a route once with each of its credentials, so that a dead spare is found before it is needed. */
export const examineLive: (
  selector: Selector,
  route: Route,
  seconds: number | undefined
) => Effect.Effect<Finding, never, Failover | Settings> = Effect.fnUntraced(function* (selector, route, seconds) {
  const offline = yield* examineOffline(route)
  if (!offline.ok) return offline
  const probes = yield* Effect.forEach(route.credentials, (credential) =>
    Effect.map(probe(selector, { ...route, credentials: [credential] }, seconds), (result) => ({ credential, result }))
  )
  const leading = probes.find(({ result }) => result.ok) ?? probes[0]
  const warnings = probes
    .filter((each) => each !== leading && !each.result.ok)
    .map(({ credential, result }) => `${credential.source} is ${result.detail}`)
  return { ...(leading?.result ?? offline), warnings }
})
