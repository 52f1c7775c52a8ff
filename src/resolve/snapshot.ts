import * as Redacted from "effect/Redacted"
import type * as Result from "effect/Result"
import type { Config, Entry, Env } from "../config/config.ts"
import { normalise } from "../config/normalise.ts"
import type { ConfigError } from "../core/errors.ts"
import { fingerprint } from "../core/fingerprint.ts"
import type { Stored } from "../credentials/stored.ts"
import type { Source } from "../home/source.ts"
import type { Registry } from "../providers/registry.ts"
import { resolveChain } from "./chain.ts"
import type { Context } from "./context.ts"
import { type Declared, declaredEntries, declaredRoutes } from "./declared.ts"
import { parseModel } from "./names.ts"
import type { Chain, Pin, Selector } from "./route.ts"

/** A gateway's callers choose their selectors, so there is no end to them. */
const MAX_REMEMBERED_CHAINS = 256

/** The settings as they stood at one moment. Nothing in it changes. */
export interface Snapshot {
  readonly config: Config
  /** The shell's variables, under those of the home's `.env`. */
  readonly env: Env
  readonly registry: Registry
  readonly stored: Stored
  /** About the config, the plugins and the saved credentials. Every chain's warnings begin with these. */
  readonly warnings: ReadonlyArray<string>
  /** Equal selectors get the same object. */
  readonly chain: (selector: Selector) => Result.Result<Chain, ConfigError>
  /** An alias, `provider:model`, `custom:name:model` or a bare model id. */
  readonly parseModel: (text: string) => Pin
  /** Every `provider:model` and alias that the config declares, the main chain's first. */
  readonly declared: () => ReadonlyArray<Declared>
}

interface Ingredients {
  readonly home: string | undefined
  readonly source: Source
  readonly shell: Env
  /** The variables of the home's `.env`. */
  readonly saved: Env
  readonly registry: Registry
  readonly stored: Stored
  readonly awsRegion?: (() => string | undefined) | undefined
  readonly warnings: ReadonlyArray<string>
}

const pinKey = (pin: Pin | undefined): string =>
  pin === undefined
    ? ""
    : JSON.stringify([
        pin.provider,
        pin.model,
        pin.baseUrl,
        pin.apiMode,
        pin.declared,
        pin.apiKey && fingerprint(Redacted.value(pin.apiKey), 64)
      ])

const selectorKey = (selector: Selector): string => {
  const task = selector.role === "task" ? JSON.stringify(selector.task) : ""
  const parent = "parent" in selector && selector.parent !== undefined ? `<${selectorKey(selector.parent)}` : ""
  return selector.role + task + pinKey(selector.pin) + parent
}

export const makeSnapshot = ({ home, source, shell, saved, registry, stored, ...given }: Ingredients): Snapshot => {
  const env = { ...shell, ...saved }
  const config = normalise(source, env)
  const sourceOf = (name: string) => {
    if (saved[name] === undefined) return `${name} (environment)`
    return shell[name] && shell[name] !== saved[name] ? `${name} (.env, over the environment's)` : `${name} (.env)`
  }
  let entries: ReadonlyMap<string, Entry> | undefined
  const allEntries = () => (entries ??= declaredEntries(context))
  const declaredEntry = (name: string) => allEntries().get(name) ?? allEntries().get(name.toLowerCase())
  const context: Context = { home, config, env, sourceOf, registry, stored, awsRegion: given.awsRegion, declaredEntry }
  const warnings = [...config.warnings, ...given.warnings, ...stored.warnings]

  const chains = new Map<string, Result.Result<Chain, ConfigError>>()
  const chain: Snapshot["chain"] = (selector) => {
    const key = selectorKey(selector)
    const known = chains.get(key)
    if (known !== undefined) return known
    if (chains.size >= MAX_REMEMBERED_CHAINS) chains.clear()
    const made = resolveChain(context, selector, warnings)
    chains.set(key, made)
    return made
  }
  let declared: ReadonlyArray<Declared> | undefined
  return {
    config,
    env,
    registry,
    stored,
    warnings,
    chain,
    parseModel: (text) => parseModel(context, text),
    declared: () => (declared ??= declaredRoutes(context, allEntries()))
  }
}
