import type * as Redacted from "effect/Redacted"
import type { Config, Strategy } from "../config/config.ts"
import type { ApiMode } from "../core/api-mode.ts"
import type { Command } from "../core/command.ts"
import type { Effort } from "../core/effort.ts"
import type { Headers } from "../core/http.ts"
import type { Credential } from "../credentials/credential.ts"
import type { Traits } from "../providers/traits.ts"

/** A provider, a model, an endpoint, a wire protocol and a pool of credentials. */
export interface Route {
  /** A profile's name, a named endpoint's name, or `custom`. */
  readonly provider: string
  readonly model: string
  readonly apiMode: ApiMode
  /** Fit to be shown: a password or a secret query value is moved to `headers` or `traits.query`. */
  readonly baseUrl: string
  /** What health knows the endpoint by: its URL in one spelling, with no user name, query or closing slash. */
  readonly endpoint: string
  /** Why no call can use it, with the fix. */
  readonly unusable?: string | undefined
  /** Not empty if the route is usable. */
  readonly credentials: ReadonlyArray<Credential>
  readonly strategy: Strategy
  /** The profile's and the config's, in lower case. They may hold secrets. */
  readonly headers: Redacted.Redacted<Headers>
  /** The model family's, the profile's and the config's, merged. */
  readonly traits: Traits
  /** The configured level and output cap. The caller's own beat them. */
  readonly effort?: Effort | undefined
  readonly maxTokens?: number | undefined
  readonly cacheTtl?: "5m" | "1h" | undefined
  /** A local server, or any endpoint on loopback or a private network. */
  readonly local: boolean
  readonly timeouts: Timeouts
  readonly tls?: { readonly verify: boolean; readonly caFile?: string | undefined } | undefined
  /** For `acp`: the agent to start. */
  readonly command?: Command | undefined
  /** `main` is the main model, standing behind an auxiliary task that names its own provider. */
  readonly place: "primary" | "fallback" | "main"
  /** Set on the main chain's fallbacks: what `removeFallback` knows this entry by. */
  readonly position?: number | undefined
  /** The flag, line or variable that decided each. */
  readonly why: Readonly<Record<"provider" | "model" | "apiMode" | "baseUrl", string>>
}

/** In seconds, and only what the user set; the failover loop knows the defaults. */
export interface Timeouts {
  readonly request?: number | undefined
  readonly firstOutput?: number | undefined
  readonly stale?: number | undefined
  /** An auxiliary task's or its chain entry's `timeout`, default included. Missing it benches nothing. */
  readonly task?: number | undefined
}

/** The routes that one kind of call may use, in order, usable or not. */
export interface Chain {
  readonly routes: readonly [Route, ...Array<Route>]
  readonly policy: Policy
  readonly rules: FailoverRules
  /** About this chain and about the config as a whole, each with its path and a fix. */
  readonly warnings: ReadonlyArray<string>
  /** Set when no provider was chosen: the variable that detection acted on. */
  readonly detectedFrom?: string | undefined
}

/** Which failures move a call on. Sub-agents and cron jobs follow `main`. */
export type Policy =
  | { readonly type: "main" }
  | { readonly type: "auto" | "discovery" | "explicit"; readonly task: string }

export type FailoverRules = Config["failover"]

export type MidStream = FailoverRules["midStream"]

/** What the caller passed. It beats the config. */
export interface Pin {
  readonly provider?: string | undefined
  readonly model?: string | undefined
  readonly baseUrl?: string | undefined
  readonly apiKey?: Redacted.Redacted<string> | undefined
  readonly apiMode?: ApiMode | undefined
  /** The `provider:model` of an entry in the config, to be used whole, with its own URL, key and settings. */
  readonly declared?: string | undefined
}

/** Names a chain. */
export type Selector =
  | { readonly role: "main" | "cron"; readonly pin?: Pin | undefined }
  | {
      readonly role: "task"
      readonly task: string
      readonly pin?: Pin | undefined
      readonly parent?: Selector | undefined
    }
  | { readonly role: "delegate"; readonly pin?: Pin | undefined; readonly parent?: Selector | undefined }
