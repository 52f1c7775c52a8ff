import * as Result from "effect/Result"
import { endpointsWithUrl, type Entry } from "../config/config.ts"
import { variable } from "../config/variables.ts"
import type { Profile } from "../providers/profile.ts"
import { type Address, parseAddress } from "./address.ts"
import type { Context } from "./context.ts"

export interface BaseUrl {
  readonly address: Address
  readonly from: "entry" | "variable" | "profile"
  readonly why: string
}

/** The text is never repeated, as what does not parse may hold a password. */
const readBaseUrl = (text: string, from: BaseUrl["from"], why: string): Result.Result<BaseUrl, string> => {
  const address = parseAddress(text)
  return address === undefined
    ? Result.fail(`${why} is not a URL. Write it like https://host/v1, with any password percent-encoded.`)
    : Result.succeed({ address, from, why })
}

/** The first of these variables that is set. */
const baseUrlIn = (
  context: Context,
  names: ReadonlyArray<string | undefined>
): Result.Result<BaseUrl, string> | undefined => {
  for (const name of names) {
    const value = name && variable(context.env, name)
    if (name && value) return readBaseUrl(value, "variable", context.sourceOf(name))
  }
  return undefined
}

export const entryBaseUrl = ({ base_url, origin, at }: Entry): Result.Result<BaseUrl, string> | undefined =>
  base_url === undefined ? undefined : readBaseUrl(base_url, "entry", origin.base_url ?? at)

/** The URL of plain `custom`: the entry's, else a variable's. */
export const customBaseUrl = (context: Context, entry: Entry): Result.Result<BaseUrl, string> | undefined =>
  entryBaseUrl(entry) ?? baseUrlIn(context, ["CUSTOM_BASE_URL", "OPENAI_BASE_URL"])

export const customNeedsUrl = ({ config }: Context, { origin, at }: Entry): string => {
  const [declared] = endpointsWithUrl(config)
  const orName = declared === undefined ? "" : `, or name an endpoint, as in custom:${declared.name}`
  return `${origin.provider ?? at}: custom needs a base_url. Give one${orName}.`
}

/** The value of one of the `{name}` parts of a profile's URL. */
export const urlPart = ({ config, env, awsRegion }: Context, profile: Profile, name: string): string | undefined => {
  const part = profile.url_variables?.[name]
  const configured = part?.config === undefined ? undefined : config.textAt(part.config)
  const fromCloud = profile.auth === "aws" && name === "region" ? awsRegion?.() : undefined
  return configured ?? part?.env?.map((other) => variable(env, other)).find(Boolean) ?? fromCloud ?? part?.default
}

/** A provider's URL where no entry gives one: its variable's, else its own. */
export const defaultBaseUrl = (context: Context, profile: Profile): Result.Result<BaseUrl, string> => {
  const fromVariable = baseUrlIn(context, [profile.base_url_env])
  if (fromVariable !== undefined) return fromVariable
  let text = profile.base_url
  if (text === undefined) {
    const orVariable = profile.base_url_env ? `, or set ${profile.base_url_env}` : ""
    return Result.fail(`${profile.name} needs a base_url. Add one to its entry${orVariable}.`)
  }
  for (const [name, part] of Object.entries(profile.url_variables ?? {})) {
    const value = urlPart(context, profile, name)
    // Anything more could move the URL to another host.
    if (value === undefined || !/^[\w.:-]+$/.test(value)) {
      const places = [part.config, ...(part.env ?? [])].filter(Boolean).join(" or ")
      return Result.fail(`${profile.name} needs a valid ${name}. Set ${places}.`)
    }
    const host = new Map(Object.entries(part.hosts ?? {})).get(value)
    if (host !== undefined) text = text.replace(/(?<=\/\/)[^/]+/, host)
    text = text.replaceAll(`{${name}}`, value)
  }
  return readBaseUrl(text, "profile", `the default for ${profile.name}`)
}
