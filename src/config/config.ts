import type * as Redacted from "effect/Redacted"
import type { Effort } from "../core/effort.ts"
import type { Headers } from "../core/http.ts"
import type * as Input from "./schema.ts"

export type Env = Readonly<Record<string, string | undefined>>
export type ModelSettings = typeof Input.ModelSettings.Type
export type Strategy = typeof Input.Strategy.Type

/** One description of a route, wherever in the config it stood. Every role resolves this same shape. */
export interface Entry extends Omit<
  typeof Input.EntryFields.Type,
  "api_key" | "key_env" | "key_cmd" | "extra_headers"
> {
  readonly api_key?: ReadonlyArray<Redacted.Redacted<string>> | undefined
  readonly key_env?: ReadonlyArray<string> | undefined
  readonly key_cmd?: Redacted.Redacted<string> | undefined
  readonly extra_headers?: Redacted.Redacted<Headers> | undefined
  /** Its path and line, for messages. */
  readonly at: string
  /** The path and line of each field. */
  readonly origin: Readonly<Record<string, string | undefined>>
  /** Why a field cannot be used, such as an unset variable. Any of these disables the route. */
  readonly faults: Readonly<Record<string, string | undefined>>
  /** Where `base_url` was given, if not in an entry of its own. It decides which keys may go there. */
  readonly urlGivenIn?: "model" | "call" | undefined
  /** Set where a side task names a provider, whose cheap or sighted model then stands in for a missing one. */
  readonly purpose?: "task" | "vision" | undefined
  /** Its index among the main chain's declared fallbacks. */
  readonly position?: number | undefined
}

/** An entry under `providers` or `custom_providers`. Its `model` is the default. */
export interface Endpoint extends Entry {
  readonly name: string
  readonly enabled: boolean
  readonly models: ReadonlyMap<string, ModelSettings>
}

export interface Task {
  readonly entry: Entry
  readonly fallbacks: ReadonlyArray<Entry>
}

interface Compression {
  readonly enabled: boolean
  readonly protectLastN: number
  readonly abortOnSummaryFailure: boolean
}

/** A config after normalisation: one spelling, one shape, variables expanded and defaults filled in. */
export interface Config {
  readonly main: Entry
  readonly fallbacks: ReadonlyArray<Entry>
  /** By `slug` of each name that an endpoint answers to. */
  readonly endpoints: ReadonlyMap<string, Endpoint>
  readonly tasks: ReadonlyMap<string, Task>
  /** `fallbacks` is undefined where the config is silent, which differs from an empty list. */
  readonly delegation: { readonly entry: Entry; readonly fallbacks: ReadonlyArray<Entry> | undefined }
  readonly cron: Entry
  /** By name in lower case. */
  readonly aliases: ReadonlyMap<string, Entry>
  readonly persistSwitchByDefault: boolean
  /** By `slug` of the pool's name. */
  readonly strategies: ReadonlyMap<string, Strategy>
  readonly reasoning: { readonly effort: Effort | undefined; readonly overrides: ReadonlyMap<string, Effort> }
  readonly failover: {
    /** `agent.api_max_retries`: the total of attempts on one route. */
    readonly maxAttempts: number
    readonly minSwitchResetSeconds: number
    readonly maxWaitSeconds: number
    readonly midStream: "fail" | "buffer" | "continue"
  }
  readonly state: { readonly redisUrl: Redacted.Redacted<string> | undefined }
  readonly compression: Compression
  readonly providerRouting: typeof Input.ProviderRouting.Type
  readonly openrouter: typeof Input.OpenRouter.Type
  readonly guardrail: typeof Input.Guardrail.Type
  readonly cacheTtl: "5m" | "1h" | undefined
  /** The text at a dotted path, for the parts of a provider's URL. */
  readonly textAt: (path: string) => string | undefined
  readonly warnings: ReadonlyArray<string>
}

/** A name as it is matched: in lower case, with hyphens for spaces. */
export const slug = (name: string): string => name.trim().toLowerCase().replace(/\s+/g, "-")

/** The servers that the config declares, each once. */
export const endpointsWithUrl = ({ endpoints }: Config): ReadonlyArray<Endpoint> =>
  [...new Set(endpoints.values())].filter(({ base_url, enabled }) => enabled && base_url !== undefined)

export const keyFields = ["api_key", "key_env", "key_cmd"] as const

/** Whether the entry names a key of its own, even one that cannot be read. */
export const hasOwnKey = (entry: Entry): boolean =>
  keyFields.some((key) => entry[key] !== undefined || entry.faults[key] !== undefined)

/** An entry that says nothing. */
export const blankEntry = (at: string): Entry => ({ at, origin: {}, faults: {} })
