import { durationLabel, routeLabel } from "../core/wording.ts"
import type { Credential } from "../credentials/credential.ts"
import type { Route } from "../resolve/route.ts"
import { inFlags } from "./failure.ts"
import { bad, dim, type Line, type Span, table } from "./terminal/text.ts"

/** The first digits of a key's SHA-256, by which it can be told from another without being shown. */
export const keyFingerprint = (credential: Credential | undefined): string | null =>
  credential?.type === "key" || (credential?.type === "login" && credential.exchange) ? credential.id.slice(0, 8) : null

export const isoTime = (millis: number | undefined): string | null =>
  millis === undefined ? null : new Date(millis).toJSON()

export const expiryLabel = (expiresAt: number | undefined, now: number): string =>
  expiresAt === undefined ? "" : expiresAt > now ? `expires in ${durationLabel((expiresAt - now) / 1000)}` : "expired"

export const credentialJson = (credential: Credential): object => ({
  type: credential.type,
  source: credential.source,
  key_fingerprint: keyFingerprint(credential),
  expires_at: isoTime(credential.type === "login" ? credential.expiresAt : undefined)
})

export const routeJson = (route: Route): object => ({
  provider: route.provider,
  model: route.model,
  api_mode: route.apiMode,
  base_url: route.baseUrl,
  source: route.credentials[0]?.source ?? "none",
  usable: route.unusable === undefined,
  key_fingerprint: keyFingerprint(route.credentials[0]),
  problem: route.unusable ?? null,
  place: route.place,
  credentials: route.credentials.map(credentialJson),
  why: {
    provider: inFlags(route.why.provider),
    model: inFlags(route.why.model),
    api_mode: inFlags(route.why.apiMode),
    base_url: inFlags(route.why.baseUrl)
  }
})

export const poolLabel = ({ credentials: [first, ...more] }: Route): string =>
  `${first?.source ?? ""}${more.length > 0 ? ` and ${more.length} more` : ""}`

/** Routes with one key behave alike, in whichever chain they stand. */
export const routeKey = ({ provider, model, endpoint, apiMode, credentials, unusable }: Route): string =>
  JSON.stringify([provider, model, endpoint, apiMode, unusable, credentials.map(({ id }) => id)])

/** A fallback has the number that `fallback remove` takes. */
export const routeRow = (route: Route): ReadonlyArray<Span> => [
  dim(route.place === "primary" ? "main" : route.position === undefined ? "" : `${route.position + 1}`),
  routeLabel(route),
  dim(route.endpoint),
  route.unusable === undefined ? dim(poolLabel(route)) : bad(`unusable: ${route.unusable}`)
]

export const routesTable = (routes: ReadonlyArray<Route>): ReadonlyArray<Line> => table(routes.map(routeRow), "  ")
