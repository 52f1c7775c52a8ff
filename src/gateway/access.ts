import * as Redacted from "effect/Redacted"
import { timingSafeEqual } from "node:crypto"
import type { AddressInfo } from "node:net"
import { hostname, networkInterfaces } from "node:os"
import { isLoopback } from "../providers/hosts.ts"
import type { Route } from "../resolve/route.ts"
import type { ClientHeaders } from "./dialects/dialect.ts"
import type { Problem } from "./problem.ts"

/** Gives the reason to turn a request away, if there is one. */
export type Guard = (headers: ClientHeaders) => Problem | undefined

const UNAUTHORISED: Problem = {
  status: 401,
  code: "invalid_api_key",
  message:
    "Send the gateway's token, as a Bearer token or in x-api-key. It is LOCUM_GATEWAY_KEY, or else the file gateway-token in Locum's home.",
  headers: { "www-authenticate": "Bearer" }
}

const FOREIGN_ORIGIN: Problem = { status: 403, code: "foreign_origin", message: "Web pages may not call the gateway." }

const FOREIGN_HOST: Problem = {
  status: 403,
  code: "foreign_host",
  message: "The gateway does not answer to this Host. If the name is yours, add it to LOCUM_GATEWAY_HOSTS."
}

export const tokenGuard = (token: Redacted.Redacted<string>): Guard => {
  const expected = Buffer.from(Redacted.value(token))
  const matches = (given: unknown) => {
    if (typeof given !== "string") return false
    const bytes = Buffer.from(given)
    const sameLength = bytes.length === expected.length
    return timingSafeEqual(sameLength ? bytes : expected, expected) && sameLength
  }
  return ({ authorization, "x-api-key": key }) => {
    const bearer = typeof authorization === "string" ? /^bearer +(.*)$/i.exec(authorization)?.[1] : undefined
    return matches(bearer) || matches(key) ? undefined : UNAUTHORISED
  }
}

const bracketed = (address: string) => (address.includes(":") ? `[${address}]` : address)

const isWildcard = (address: string) => address === "0.0.0.0" || address === "::"

/** The address at which a client on this machine reaches the gateway. */
export const urlOf = ({ address, port }: AddressInfo): URL =>
  new URL(`http://${isWildcard(address) ? "127.0.0.1" : bracketed(address)}:${port}`)

/**
 * Keeps web pages out, also those that point a name of their own at this machine. Off loopback the gateway cannot
 * know its names, so it takes any unless `hosts` lists some.
 */
export const browserGuard = (bound: AddressInfo, hosts: ReadonlyArray<string>): Guard => {
  const own = urlOf(bound)
  const anyHost = hosts.length === 0 && (isWildcard(bound.address) || !isLoopback(own))
  const isOurs = (host: string) => {
    const url = URL.parse(`http://${host}`)
    return url !== null && (isLoopback(url) || url.hostname === own.hostname || hosts.includes(url.hostname))
  }
  let lastAccepted = own.host
  return ({ host, origin }) => {
    if (typeof host !== "string") return FOREIGN_HOST
    if (!anyHost && host !== lastAccepted) {
      if (!isOurs(host)) return FOREIGN_HOST
      lastAccepted = host
    }
    return origin === undefined || origin === `http://${host}` ? undefined : FOREIGN_ORIGIN
  }
}

/** Gives the reason to skip a route that leads back here, as when `OPENAI_BASE_URL` is set for the whole shell. */
export const selfExclusion = (
  bound: AddressInfo,
  hosts: ReadonlyArray<string>
): ((route: Route) => string | undefined) => {
  const own = urlOf(bound)
  const everywhere = isWildcard(bound.address)
  const addresses = everywhere ? Object.values(networkInterfaces()).flatMap((list) => list ?? []) : []
  const names = new Set([
    own.hostname,
    ...(isLoopback(own) ? ["localhost", "0.0.0.0"] : []),
    ...(everywhere ? [hostname().toLowerCase(), ...addresses.map(({ address }) => bracketed(address))] : []),
    ...hosts
  ])
  const leadsHere = (url: URL | null) =>
    url?.protocol === "http:" && url.port === own.port && (names.has(url.hostname) || (everywhere && isLoopback(url)))
  const verdicts = new WeakMap<Route, boolean>()
  return (route) => {
    const verdict = verdicts.get(route)
    if (verdict === undefined) verdicts.set(route, leadsHere(URL.parse(route.baseUrl)))
    return (verdict ?? verdicts.get(route)) ? "it is this gateway's own address" : undefined
  }
}
