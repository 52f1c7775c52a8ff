import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Effort } from "../../core/effort.ts"
import { routeLabel } from "../../core/wording.ts"
import type { Credential } from "../../credentials/credential.ts"
import { unusableWarning } from "../../resolve/chain.ts"
import type { Route } from "../../resolve/route.ts"
import { inFlags } from "../failure.ts"
import type * as flags from "../flags.ts"
import { expiryLabel, keyFingerprint, routeJson } from "../routes.ts"
import { chainOf, offline, warningLine } from "../runtime.ts"
import { selectorOf } from "../selector.ts"
import { notify, print, printJson } from "../terminal/screen.ts"
import { bad, bold, dim, type Line, oneLine, table } from "../terminal/text.ts"

const credentialRow = (credential: Credential, now: number) => {
  const fingerprint = keyFingerprint(credential)
  const expiry = expiryLabel(credential.type === "login" ? credential.expiresAt : undefined, now)
  const what = fingerprint === null ? `${credential.type} ${expiry}`.trim() : `key sha256:${fingerprint}`
  return ["credential", what, credential.source] as const
}

const explain = (route: Route, index: number, effort: Effort | undefined, now: number): ReadonlyArray<Line> => {
  const level = effort ?? route.effort
  const rows = [
    ["provider", route.provider, route.why.provider],
    ["model", route.model, route.why.model],
    ["api_mode", route.apiMode, route.why.apiMode],
    ["base_url", route.baseUrl, route.why.baseUrl],
    ...(level === undefined ? [] : [["reasoning", level, effort ? "--reasoning" : "config.yaml"] as const]),
    ...route.credentials.map((credential) => credentialRow(credential, now))
  ] as const
  return [
    ...(index === 0 ? [] : [""]),
    [bold(oneLine(routeLabel(route))), dim(`  ${route.place}`)],
    ...table(
      rows.map(([field, value, why]) => [dim(field), value, dim(inFlags(why))]),
      "  "
    ),
    ...(route.unusable === undefined ? [] : [["  ", bad("unusable: "), route.unusable]])
  ]
}

export const resolve = offline(
  Effect.fnUntraced(function* (input: flags.Input<typeof flags.resolve>) {
    const { routes, policy, warnings, detectedFrom } = yield* chainOf(yield* selectorOf(input))
    if (input.json) {
      return yield* printJson({
        routes: routes.map(routeJson),
        warnings,
        policy: policy.type,
        detected_from: detectedFrom ?? null
      })
    }
    const now = yield* Clock.currentTimeMillis
    yield* print(...routes.flatMap((route, index) => explain(route, index, input.reasoning, now)))
    const shown = new Set(routes.map(unusableWarning))
    yield* notify(...warnings.filter((warning) => !shown.has(warning)).map(warningLine))
  })
)
