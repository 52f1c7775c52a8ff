import * as Result from "effect/Result"
import { blankEntry, type Entry, hasOwnKey, keyFields } from "../config/config.ts"
import { overlay, without } from "../config/entries.ts"
import { configFile, envFile } from "../config/home.ts"
import { variable } from "../config/variables.ts"
import { ConfigError } from "../core/errors.ts"
import { customBaseUrl, customNeedsUrl } from "./base-url.ts"
import type { Context } from "./context.ts"
import { type Detection, detect } from "./detect.ts"
import { resolveEntry } from "./entry.ts"
import { inherit, isRouted, withModelOf } from "./inherit.ts"
import { impliedProvider, isMainName, spellOut, targetOf, unknownProvider } from "./names.ts"

/** The entry at the head of a chain. */
export interface Primary {
  readonly entry: Entry
  /** Set when no provider was chosen. */
  readonly detectedFrom?: string | undefined
  readonly notes: ReadonlyArray<string>
}

const fromVariables = (context: Context, field: "provider" | "model"): Entry => {
  const names = [`LOCUM_${field.toUpperCase()}`, `HERMES_INFERENCE_${field.toUpperCase()}`]
  const name = names.find((other) => variable(context.env, other) !== undefined)
  const value = name && variable(context.env, name)
  return name === undefined || (field === "provider" && value?.toLowerCase() === "auto")
    ? blankEntry("model")
    : { ...blankEntry("model"), [field]: value, origin: { [field]: context.sourceOf(name) } }
}

/** Hermes's template has OpenRouter's URL beside `provider: auto`. With no key for it, that is nobody's choice. */
const withoutStockUrl = (context: Context, main: Entry): Entry => {
  const saysAuto = main.provider === undefined && main.origin.provider !== undefined
  if (!saysAuto || main.base_url === undefined || hasOwnKey(main) || Object.keys(main.faults).length > 0) return main
  const { provider, credentials } = resolveEntry(context, main).route
  const isKeyless = provider !== "custom" && credentials.length === 0 && detect(context) !== undefined
  return isKeyless ? without(main, ["base_url", "api_mode"]) : main
}

const withImpliedProvider = (context: Context, entry: Entry): Entry => {
  const isOpen = !isRouted(entry) && variable(context.env, "OPENAI_BASE_URL") === undefined
  const implied = isOpen ? impliedProvider(context, entry.model ?? "") : undefined
  return implied ? { ...entry, ...implied, origin: { ...entry.origin, provider: entry.origin.model } } : entry
}

/** `config.yaml` over the environment. */
const configured = (context: Context): Entry => {
  const saved = spellOut(context, withoutStockUrl(context, context.config.main))
  const model = fromVariables(context, "model")
  if (isRouted(saved)) return overlay(model, saved)
  const provider = fromVariables(context, "provider")
  return withImpliedProvider(context, spellOut(context, overlay(overlay(provider, model), saved)))
}

export const isMainChosen = (context: Context): boolean => isRouted(configured(context))

const nothingConfigured = ({ home }: Context): string => {
  const lines =
    home === undefined
      ? ["Set model.provider in the config, or a key such as OPENROUTER_API_KEY, ANTHROPIC_API_KEY or OPENAI_API_KEY."]
      : [
          "Do one of these:",
          "  - run locum model, to pick any provider or a local server",
          "  - set OPENROUTER_API_KEY, ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY,",
          `    in the shell or in ${envFile(home)}`,
          `  - set model.provider in ${configFile(home)}`
        ]
  return `No provider is chosen, and no API key was found. ${lines.join("\n")}`
}

const namingProblem = (context: Context, entry: Entry): string | undefined => {
  const { provider, faults, origin, at } = entry
  if (provider === undefined || faults.provider !== undefined) return undefined
  if (isMainName(provider)) {
    return `${origin.provider ?? at} cannot be main, which stands for this very setting. Name a provider.`
  }
  const target = targetOf(context, entry)
  if (target === undefined) return unknownProvider(context, entry)
  const hasUrl = faults.base_url !== undefined || customBaseUrl(context, entry) !== undefined
  return target.type === "custom" && !hasUrl ? customNeedsUrl(context, entry) : undefined
}

/** The error for a primary whose provider cannot be named. A fallback of that sort is only skipped. */
export const namingError = (context: Context, entry: Entry): ConfigError | undefined => {
  const message = namingProblem(context, entry)
  if (message === undefined) return undefined
  const line = /:(\d+)\)$/.exec(entry.origin.provider ?? "")?.[1]
  const where =
    line !== undefined && context.home !== undefined ? { file: configFile(context.home), line: Number(line) } : {}
  return new ConfigError({ message, ...where })
}

const detected = ({ env }: Context, entry: Entry, { provider, from, key_env }: Detection): Entry => {
  // Plain `custom` reads CUSTOM_BASE_URL first, and that is not what detection acted on.
  const isOutranked = from === "OPENAI_BASE_URL" && variable(env, "CUSTOM_BASE_URL") !== undefined
  const origin = { ...entry.origin, provider: `detected from ${from}` }
  return { ...entry, provider, key_env, base_url: isOutranked ? variable(env, from) : undefined, origin }
}

/** What the `model` block says that is not acted on, for want of a provider. */
const unclaimed = ({ config: { main } }: Context, saved: Entry, pin: Entry): ReadonlyArray<string> => [
  ...(hasOwnKey(saved) && !isRouted(saved) && pin.provider === undefined
    ? [`${saved.at} has a key but no provider or base_url, so the key is not used. Add model.provider.`]
    : []),
  ...(main.base_url !== undefined && saved.base_url === undefined
    ? [`${main.origin.base_url} is set aside, as the provider is auto and there is no key for that URL. Remove it.`]
    : [])
]

/** The main model: what the caller passed, else the config, else the environment, else detection. */
export const mainPrimary = (context: Context, passed: Entry): Result.Result<Primary, ConfigError> => {
  const saved = configured(context)
  const spelt = spellOut(context, passed)
  const pin = isMainName(spelt.provider) ? without(spelt, ["provider"]) : spelt
  const notes = unclaimed(context, saved, pin)
  const checked = (entry: Entry) => {
    const error = namingError(context, entry)
    return error === undefined ? Result.succeed({ entry, notes }) : Result.fail(error)
  }
  if (isRouted(saved)) {
    return checked({
      ...withModelOf(context, inherit(context, pin, saved), saved),
      at: isRouted(pin) ? pin.at : saved.at
    })
  }
  // Nothing says whose key this is, so it is not sent to a provider that was only guessed or passed.
  const entry = withImpliedProvider(context, overlay(without(saved, [...keyFields, "urlGivenIn"]), pin))
  if (isRouted(entry)) return checked(entry)
  const found = detect(context)
  return found === undefined
    ? Result.fail(new ConfigError({ message: [...notes, nothingConfigured(context)].join("\n") }))
    : Result.succeed({ entry: detected(context, { ...entry, at: saved.at }, found), detectedFrom: found.from, notes })
}
