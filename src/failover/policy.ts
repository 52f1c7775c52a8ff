import type { Failure } from "../core/failure.ts"
import type { Chain, Route } from "../resolve/route.ts"

/** Which routes a call may still use. */
export type Reach = (route: Route) => boolean

export const everywhere: Reach = () => true

/** Why a route did not answer, as far as the policy cares. A bench and a skip are read the same way as a failure. */
export type Reason = Pick<Failure, "kind" | "cause">

/** A task that names its provider stays there unless that provider cannot serve it at all. */
export const letsExplicitTaskMove = ({ kind, cause }: Reason): boolean =>
  kind === "capacity" || kind === "auth" || cause === "connection" || cause === "timeout"

/** Where a call may go after a route let it down, or `undefined` if it must fail now. */
export const reachAfter = (
  chain: Chain,
  route: Route,
  { kind, cause }: Reason,
  context: { readonly wasSent: boolean; readonly requestTokens: () => number }
): Reach | undefined => {
  if (chain.policy.type === "discovery") return everywhere
  if (chain.policy.type === "explicit" && route.place === "primary") {
    if (!letsExplicitTaskMove({ kind, cause })) return (next) => next === route
    if (kind !== "auth") return everywhere
    return (next) => next === route || (next.place === "fallback" && !isSameProvider(next, route))
  }
  if (!context.wasSent) return everywhere
  if (kind === "content_policy" || (kind === "bad_request" && route.place === "primary")) return undefined
  if (kind === "context_overflow") {
    const tooSmall = route.traits.context_length ?? context.requestTokens()
    const later = chain.routes.slice(chain.routes.indexOf(route) + 1)
    return (next) => later.includes(next) && (next.traits.context_length ?? 0) > tooSmall
  }
  return everywhere
}

/** Two custom endpoints share a name and nothing else. */
const isSameProvider = (a: Route, b: Route) =>
  a.provider === b.provider && (a.provider !== "custom" || a.endpoint === b.endpoint)
