import type { Credential } from "../credentials/credential.ts"
import type { Route } from "../resolve/route.ts"

/** Remembers what follows from a route and one of its credentials, for as long as the config that made them lives. */
export const perCredential = <A extends {}>(
  compute: (route: Route, credential: Credential) => A
): ((route: Route, credential: Credential) => A) => {
  const byRoute = new WeakMap<Route, Map<Credential, A>>()
  return (route, credential) => {
    let known = byRoute.get(route)
    if (known === undefined) byRoute.set(route, (known = new Map()))
    let value = known.get(credential)
    if (value === undefined) known.set(credential, (value = compute(route, credential)))
    return value
  }
}
