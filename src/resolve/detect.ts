import { blankEntry, type Entry } from "../config/config.ts"
import { variable } from "../config/variables.ts"
import { restrictionNotice } from "../credentials/restrictions.ts"
import { ownsHost } from "../providers/hosts.ts"
import type { Profile } from "../providers/profile.ts"
import { addressOf } from "./address.ts"
import type { Context } from "./context.ts"
import { resolveEntry } from "./entry.ts"
import { providerKeys } from "./keys.ts"

const detectionOrder = ["openrouter", "anthropic", "openai", "gemini"]
const textOrder = [
  "openrouter",
  "nous",
  "custom",
  "openai-codex",
  "zai",
  "kimi-coding",
  "minimax",
  "xiaomi",
  "huggingface",
  "anthropic"
]
const visionOrder = ["openrouter", "nous", "openai-codex", "anthropic", "custom"]

export interface Detection {
  readonly provider: string
  /** The variable or saved credential that it acted on. */
  readonly from: string
  /** Set where a general-purpose variable would otherwise come before the one that was found. */
  readonly key_env?: ReadonlyArray<string> | undefined
}

const hosted = ({ registry, config }: Context, first: ReadonlyArray<string>): ReadonlyArray<Profile> =>
  [...new Set([...first.flatMap((name) => registry.find(name) ?? []), ...registry.all])].filter(
    ({ name, local }) => !local && name !== "custom" && config.endpoints.get(name)?.enabled !== false
  )

const dedicatedVariables = ({ env_vars = [], general_env_vars = [] }: Profile): ReadonlyArray<string> =>
  env_vars.filter((name) => !general_env_vars.includes(name))

/** A key that was set for this provider alone, unlike `GITHUB_TOKEN` or AWS's. */
const dedicatedVariable = (context: Context, profile: Profile): string | undefined =>
  providerKeys(context, profile, dedicatedVariables(profile)).variable

/** What `locum auth add` saved, apart from the logins that belong to other programs. */
const savedCredential = ({ stored }: Context, profile: Profile): string | undefined =>
  stored
    .pool(profile.name, profile.base_url)
    .find((saved) => saved.type !== "login" || restrictionNotice(profile.name) === undefined)?.source

/** The variable to keep to, set or not, where the provider would else be sent a general-purpose one. */
const insteadOfGeneral = (context: Context, profile: Profile | undefined): ReadonlyArray<string> | undefined => {
  if (!profile?.general_env_vars?.includes(providerKeys(context, profile).variable ?? "")) return undefined
  const set = dedicatedVariable(context, profile)
  const name = set ?? (savedCredential(context, profile) ? undefined : dedicatedVariables(profile)[0])
  return name === undefined ? undefined : [name]
}

/** The provider to use when none is chosen. */
export const detect = (context: Context): Detection | undefined => {
  const base = variable(context.env, "OPENAI_BASE_URL")
  if (base !== undefined) {
    const [openAi, url] = [context.registry.find("openai"), addressOf(base)?.url]
    return { provider: openAi && url && ownsHost(openAi, url) ? "openai" : "custom", from: "OPENAI_BASE_URL" }
  }
  const profiles = hosted(context, detectionOrder)
  for (const find of [dedicatedVariable, savedCredential]) {
    for (const profile of profiles) {
      const from = find(context, profile)
      if (from !== undefined) return { provider: profile.name, from, key_env: insteadOfGeneral(context, profile) }
    }
  }
  return undefined
}

/** The providers that a side task may try when nothing at all is chosen or declared, in order. All are usable. */
export const discover = (
  context: Context,
  purpose: "task" | "vision",
  main: Entry | undefined
): ReadonlyArray<Entry> => {
  const others = hosted(context, []).filter(
    (profile) => dedicatedVariable(context, profile) ?? savedCredential(context, profile)
  )
  const names = purpose === "vision" ? visionOrder : [...new Set([...textOrder, ...others.map(({ name }) => name)])]
  const candidates = names.map((provider): Entry => {
    const model = provider === "custom" && main?.provider === "custom" ? main.model : undefined
    return {
      ...blankEntry("discovery"),
      provider,
      model,
      key_env: insteadOfGeneral(context, context.registry.find(provider)),
      purpose,
      origin: { provider: "discovery, as no provider is chosen" }
    }
  })
  const detected = main && resolveEntry(context, main).route
  const sees = detected !== undefined && (detected.traits.vision ?? detected.provider !== "custom")
  const first = purpose === "vision" && main && sees ? [main] : []
  return [...first, ...candidates].filter((entry) => resolveEntry(context, entry).route.unusable === undefined)
}
