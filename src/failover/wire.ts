import * as Redacted from "effect/Redacted"
import type { Headers } from "../core/http.ts"
import { userAgent } from "../core/version.ts"
import type { Grant } from "../credentials/credential.ts"
import type { HttpProtocol } from "../protocols/protocol.ts"
import type { Route } from "../resolve/route.ts"

/** Puts a request's own headers together with the route's, and the one credential it may carry. */
export const wireHeaders = (own: Headers, protocol: HttpProtocol, route: Route, grant: Grant): Headers => {
  const headers: Record<string, string> = { "content-type": "application/json", "user-agent": userAgent }
  Object.assign(headers, own)
  addHeaders(headers, Redacted.value(route.headers))
  if (grant.headers) addHeaders(headers, grant.headers)
  if (grant.token) {
    const header = grant.bearer ? "bearer" : (route.traits.auth_header ?? protocol.authHeader)
    const token = Redacted.value(grant.token)
    if (header === "bearer") headers.authorization = `Bearer ${token}`
    else headers[header] = token
  }
  return headers
}

/** `anthropic-beta` is a list that the request, the config and a login may each need something in. */
const addHeaders = (headers: Record<string, string>, more: Headers) => {
  for (const [name, value] of Object.entries(more)) {
    headers[name] = name === "anthropic-beta" && headers[name] ? `${headers[name]},${value}` : value
  }
}
