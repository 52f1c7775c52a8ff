import type { ApiMode } from "../src/core/api-mode.ts"
import type { Profile } from "../src/providers/profile.ts"
import { apiModeForUrl } from "../src/providers/rules.ts"

const code = (text: string | undefined): string => (text === undefined ? "" : `\`${text}\``)

/** The profile's base URL with a value for each of its variables. */
export const exampleUrl = ({ base_url, url_variables }: Profile): URL | undefined =>
  base_url === undefined
    ? undefined
    : new URL(base_url.replace(/\{(\w+)\}/g, (_, name: string) => url_variables?.[name]?.default ?? name))

/** What the profile's own endpoint speaks, unless a rule says otherwise for a model. */
export const usualApiMode = (profile: Profile): ApiMode => {
  const url = exampleUrl(profile)
  return (url && apiModeForUrl(url)) ?? profile.api_mode ?? "chat_completions"
}

const protocols = (profile: Profile): string => {
  const byModel = (profile.rules ?? []).flatMap((rule) => rule.api_mode ?? [])
  return [...new Set([usualApiMode(profile), ...byModel])].map(code).join(", ")
}

const otherSources = { login: "login", aws: "AWS chain", entra: "Entra ID", google: "Google ADC", none: "its own" }

const credentials = ({ env_vars = [], auth, local }: Profile): string =>
  [...env_vars.map(code), auth && otherSources[auth], local && "none"].filter(Boolean).join(", ") || "in the config"

const testedOtherwise = new Map([
  ["llamacpp", "real `llama-server`"],
  ["copilot-acp", "simulated agent"],
  ["google-gemini-cli", "one scripted reply"]
])

const testedAgainst = ({ name }: Profile): string => testedOtherwise.get(name) ?? "simulator"

const table = (profiles: ReadonlyArray<Profile>, columns: Record<string, (profile: Profile) => string>): string => {
  const row = (cells: ReadonlyArray<string>) => `| ${cells.join(" | ")} |`
  const titles = Object.keys(columns)
  const rows = profiles.map((profile) => row(Object.values(columns).map((cell) => cell(profile))))
  return [row(titles), row(titles.map(() => "---")), ...rows].join("\n")
}

const replaceBlock = (page: string, name: string, text: string): string =>
  page.replace(new RegExp(`(?<=<!-- ${name} -->\n)[^]*?(?=<!-- /${name} -->)`), () => `\n${text}\n\n`)

/** `docs/providers.md` with its tables brought up to date. To write it: `npx vitest run test/providers/docs -u`. */
export const withProviderTables = (page: string, profiles: ReadonlyArray<Profile>): string => {
  const providers = table(profiles, {
    Provider: ({ name }) => code(name),
    Service: ({ display_name = "" }) => display_name,
    Protocol: protocols,
    Credentials: credentials,
    "Default model": ({ default_model }) => code(default_model),
    "Tested against": testedAgainst
  })
  const addresses = table(profiles, {
    Provider: ({ name }) => code(name),
    Aliases: ({ aliases = [] }) => aliases.map(code).join(", "),
    "Base URL": ({ base_url }) => code(base_url),
    "Base-URL variable": ({ base_url_env }) => code(base_url_env)
  })
  return replaceBlock(replaceBlock(page, "providers", providers), "addresses", addresses)
}
