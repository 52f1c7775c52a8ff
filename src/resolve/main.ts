import * as Result from "effect/Result"
import { blankEntry, type Entry, hasOwnKey, keyFields } from "../config/config.ts"
import { overlay, without } from "../config/entries.ts"
import { configFile, envFile } from "../config/home.ts"
import { variable } from "../config/variables.ts"
import { ConfigError } from "../core/errors.ts"
import type { Context } from "./context.ts"
import { detect } from "./detect.ts"
import { inherit, isRouted, withModelOf } from "./inherit.ts"
import { findTarget, isMainName, spellOut, unknownProvider } from "./names.ts"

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

/** `config.yaml` over the environment. */
const configured = (context: Context): Entry => {
  const saved = spellOut(context, context.config.main)
  const model = fromVariables(context, "model")
  if (isRouted(saved)) return overlay(model, saved)
  const provider = fromVariables(context, "provider")
  return spellOut(context, overlay(overlay(provider, model), saved))
}

export const isMainChosen = (context: Context): boolean => isRouted(configured(context))

const nothingConfigured = ({ home }: Context): ConfigError => {
  const lines =
    home === undefined
      ? ["Set model.provider in the config, or a key such as OPENROUTER_API_KEY, ANTHROPIC_API_KEY or OPENAI_API_KEY."]
      : [
          "Do one of these:",
          `  set OPENROUTER_API_KEY, ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, in the shell or in ${envFile(home)}`,
          "  run locum model, to pick any provider or a local server",
          `  set model.provider in ${configFile(home)}`
        ]
  return new ConfigError({ message: `No provider is chosen, and no API key was found. ${lines.join("\n")}` })
}

/** The error for a primary whose provider cannot be named. A fallback of that sort is only skipped. */
export const namingError = (context: Context, entry: Entry): ConfigError | undefined => {
  const { provider, faults, origin, at } = entry
  if (provider === undefined || faults.provider !== undefined) return undefined
  const target = findTarget(context, provider)
  const hasUrl = [
    entry.base_url,
    faults.base_url,
    ...["CUSTOM_BASE_URL", "OPENAI_BASE_URL"].map((name) => variable(context.env, name))
  ].some(Boolean)
  const message = isMainName(provider)
    ? `${origin.provider ?? at} cannot be main, which stands for this very setting. Name a provider.`
    : target === undefined
      ? unknownProvider(context, entry)
      : target.type === "custom" && !hasUrl
        ? `${origin.provider ?? at}: custom needs a base_url. Add one beside it.`
        : undefined
  if (message === undefined) return undefined
  const line = /:(\d+)\)$/.exec(origin.provider ?? "")?.[1]
  const where =
    line !== undefined && context.home !== undefined ? { file: configFile(context.home), line: Number(line) } : {}
  return new ConfigError({ message, ...where })
}

/** The main model: what the caller passed, else the config, else the environment, else detection. */
export const mainPrimary = (context: Context, passed: Entry): Result.Result<Primary, ConfigError> => {
  const saved = configured(context)
  const spelt = spellOut(context, passed)
  const pin = isMainName(spelt.provider) ? without(spelt, ["provider"]) : spelt
  const checked = (primary: Primary) => {
    const error = namingError(context, primary.entry)
    return error === undefined ? Result.succeed(primary) : Result.fail(error)
  }
  if (isRouted(saved)) {
    const entry = withModelOf(inherit(context, pin, saved), saved)
    return checked({ entry: { ...entry, at: isRouted(pin) ? pin.at : saved.at }, notes: [] })
  }
  // Nothing says whose key this is, so it is not sent to a provider that was only guessed or passed.
  const isOrphan = hasOwnKey(saved) && pin.provider === undefined
  const notes = isOrphan
    ? [`${saved.at} has a key but no provider or base_url, so the key is not used. Add model.provider.`]
    : []
  const entry = overlay(without(saved, [...keyFields, "urlGivenIn"]), pin)
  if (isRouted(pin)) return checked({ entry, notes })
  const found = detect(context)
  if (found === undefined) {
    const error = nothingConfigured(context)
    return Result.fail(isOrphan ? new ConfigError({ message: `${notes[0]}\n${error.message}` }) : error)
  }
  const origin = { ...entry.origin, provider: `detected from ${found.from}` }
  const base_url =
    found.from === "OPENAI_BASE_URL" && variable(context.env, "CUSTOM_BASE_URL")
      ? variable(context.env, found.from)
      : undefined
  return Result.succeed({
    entry: { ...entry, at: saved.at, provider: found.provider, key_env: found.key_env, base_url, origin },
    detectedFrom: found.from,
    notes
  })
}
