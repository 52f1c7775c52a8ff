import { BlockList, isIPv4 } from "node:net"
import type { Profile } from "./profile.ts"

const LABEL = "[a-z0-9-]+"
/** `us-east-1` or `europe-west4`, and never `s3` or `s3-us-west-2`, under which anyone can name a host. */
const REGION = "[a-z]+(?:-[a-z]+)+-?[0-9]+"

const hostname = (url: URL): string => url.hostname.toLowerCase().replace(/\.$/, "")

const hostPattern = (host: string): string =>
  host
    .toLowerCase()
    .replace(/\{region\}|\W/g, (token) => (token === "{region}" ? REGION : token === "*" ? LABEL : `\\${token}`))

/** A base URL with variables cannot always be parsed, so its host is cut out as a pattern. */
const stockHost = (baseUrl: string): string =>
  !baseUrl.includes("{") && URL.canParse(baseUrl) ? new URL(baseUrl).host : (baseUrl.split("/")[2] ?? "")

const matchers = new WeakMap<Profile, RegExp>()

const matcherOf = (profile: Profile): RegExp => {
  const known = matchers.get(profile)
  if (known !== undefined) return known
  const urls = [profile.base_url, ...Object.values(profile.key_prefixes ?? {}).map((other) => other.base_url)]
  const hosts = [...urls.flatMap((url) => (url === undefined ? [] : [stockHost(url)])), ...(profile.hosts ?? [])]
  const matcher = new RegExp(`^(?:${hosts.map(hostPattern).join("|")})$`)
  matchers.set(profile, matcher)
  return matcher
}

/** Whether the URL is on one of the vendor's own hosts. Another port is another service, and so is plain HTTP. */
export const ownsHost = (profile: Profile, url: URL): boolean =>
  url.hostname !== "" &&
  (url.protocol === "https:" || profile.base_url?.toLowerCase().startsWith(url.protocol) === true) &&
  matcherOf(profile).test(url.port === "" ? hostname(url) : `${hostname(url)}:${url.port}`)

/** Whether a URL stands for some other service than the profile's. A local server may be at any address. */
export const leavesVendor = (profile: Profile, url: URL): boolean => !profile.local && !ownsHost(profile, url)

/** Whether the URL's host name fits a pattern of the sort that a profile's `hosts` holds. */
export const hostMatches = (pattern: string, url: URL): boolean =>
  new RegExp(`^${hostPattern(pattern)}$`).test(hostname(url))

/** In a parsed host name only IPv6 has a colon. `isIPv6` would spend milliseconds compiling its pattern. */
const familyOf = (address: string) => (address.includes(":") ? "ipv6" : "ipv4")

const network = (subnets: ReadonlyArray<readonly [string, number]>, names: RegExp): ((url: URL) => boolean) => {
  let list: BlockList | undefined
  return (url) => {
    const host = hostname(url).replace(/^\[|\]$/g, "")
    if (!isIPv4(host) && familyOf(host) === "ipv4") return names.test(host)
    if (list === undefined) {
      list = new BlockList()
      for (const [address, bits] of subnets) list.addSubnet(address, bits, familyOf(address))
    }
    return list.check(host, familyOf(host))
  }
}

/** This machine. A name under `.localhost` does not count, since some resolvers send it to DNS. */
export const isLoopback: (url: URL) => boolean = network(
  [
    ["127.0.0.0", 8],
    ["0.0.0.0", 32],
    ["::1", 128]
  ],
  /^localhost$/
)

const isOnPrivateNetwork = network(
  [
    ["10.0.0.0", 8],
    ["172.16.0.0", 12],
    ["192.168.0.0", 16],
    ["169.254.0.0", 16],
    // Carrier-grade NAT, which is where Tailscale lives.
    ["100.64.0.0", 10],
    ["fc00::", 7],
    ["fe80::", 10]
  ],
  /^[^.]+$|\.(?:localhost|local|internal|lan|home\.arpa)$/
)

/** This machine or a private network, by address or by a name that public DNS does not serve. */
export const isPrivate = (url: URL): boolean => isLoopback(url) || isOnPrivateNetwork(url)
