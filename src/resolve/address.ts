import * as Redacted from "effect/Redacted"
import { unescape } from "node:querystring"
import type { ApiMode } from "../core/api-mode.ts"
import { isPrivate } from "../providers/hosts.ts"

/** A base URL, with whatever was secret in it taken out. */
export interface Address {
  readonly url: URL
  readonly baseUrl: string
  /** One spelling for each endpoint: no user name, query or closing slash. */
  readonly endpoint: string
  /** The URL's `user:password`, as a header's value. */
  readonly basicAuth: Redacted.Redacted<string> | undefined
  readonly secretQuery: Readonly<Record<string, string>>
  /** The protocol whose request path was pasted along with the base. */
  readonly apiMode: ApiMode | undefined
}

const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|code|sig/i
/** Longer than Azure's `2025-04-01-preview`, and shorter than a generated key. */
const SECRET_LENGTH = 20

const isSecret = ([name, value]: readonly [string, string]): boolean =>
  SECRET_NAME.test(name) || (value || name).length >= SECRET_LENGTH

const requestPaths: ReadonlyArray<readonly [RegExp, ApiMode]> = [
  [/\/chat\/completions$/, "chat_completions"],
  [/(?<=\/v1)\/messages$/, "anthropic_messages"],
  [/\/responses$/, "codex_responses"]
]

/** `localhost:11434/v1` and `api.example.com/v1` are URLs; a lone word is not. */
const withScheme = (text: string): string => {
  if (text.includes("://") || !/^(localhost|[^/]+[.:]\w+)(\/|$)/i.test(text)) return text
  const plain = `http://${text}`
  return URL.canParse(plain) && isPrivate(new URL(plain)) ? plain : `https://${text}`
}

const withoutClosingSlashes = (path: string): string => {
  let end = path.length
  while (path[end - 1] === "/") end--
  return path.slice(0, end)
}

/** `undefined` if the text is not the URL of an endpoint. */
export const parseAddress = (text: string): Address | undefined => {
  const whole = withScheme(text.trim())
  if (!URL.canParse(whole) || /\s|\$\{/.test(whole)) return undefined
  const url = new URL(whole)
  if (!["http:", "https:", "acp:"].includes(url.protocol)) return undefined
  // A password that holds one of / ? # is parsed as a port and a path, and would then be shown.
  if (url.username === "" && /^\w+:\/\/[^/?#:]+:\d*[/?#][^/]*@/.test(whole)) return undefined

  const secrets = [...url.searchParams].filter(isSecret)
  for (const [name] of secrets) url.searchParams.delete(name)
  const path = withoutClosingSlashes(url.pathname)
  const [pasted, apiMode] = requestPaths.find(([ending]) => ending.test(path)) ?? []
  const endpoint = `${url.protocol}//${url.host}${pasted ? path.replace(pasted, "") : path}`
  const user = Buffer.from(`${unescape(url.username)}:${unescape(url.password)}`).toString("base64")
  return {
    url: new URL(endpoint + url.search),
    baseUrl: endpoint + url.search,
    endpoint,
    basicAuth: url.username || url.password ? Redacted.make(`Basic ${user}`) : undefined,
    secretQuery: Object.fromEntries(secrets),
    apiMode
  }
}

export const addressOf = (text: string | undefined): Address | undefined =>
  text === undefined ? undefined : parseAddress(text)
