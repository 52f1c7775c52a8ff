import type { ApiMode } from "../core/api-mode.ts"
import type { Traits } from "./traits.ts"

/** A provider, as data. The fields are those of a plugin's `provider.yaml`. */
export interface Profile {
  readonly name: string
  readonly aliases?: ReadonlyArray<string>
  readonly display_name?: string
  /** Defaults to `chat_completions`. */
  readonly api_mode?: ApiMode
  /** Absent if the user must give one. `{name}` stands for one of `url_variables`. */
  readonly base_url?: string
  readonly url_variables?: Readonly<Record<string, UrlVariable>>
  /** The variable that replaces `base_url`. */
  readonly base_url_env?: string
  /** The vendor's hosts besides that of `base_url`. `*` stays within one label; `{region}` is a cloud region. */
  readonly hosts?: ReadonlyArray<string>
  /** Variables that may hold a key, in order. */
  readonly env_vars?: ReadonlyArray<string>
  /** Those of `env_vars` that hold a Bearer token, whatever the protocol's usual header is. */
  readonly bearer_env_vars?: ReadonlyArray<string>
  /** Those of `env_vars` that people set for other purposes, so that detection never acts on them. */
  readonly general_env_vars?: ReadonlyArray<string>
  /** `vendor`: the key goes to the vendor's own hosts and nowhere else, whatever the base URL says. */
  readonly key_scope?: "vendor"
  /** A key is never sent with a call, but exchanged for a short-lived token as this service does it. */
  readonly key_exchange?: "copilot"
  /** A key with this prefix belongs to another of the vendor's endpoints. A base URL that the user gave still wins. */
  readonly key_prefixes?: Readonly<Record<string, { readonly base_url: string; readonly api_mode: ApiMode }>>
  /** Where credentials come from besides keys. */
  readonly auth?: "login" | "aws" | "entra" | "google" | "none"
  /** A server on the user's own machines: it needs no key, gets longer timeouts and is never detected. */
  readonly local?: boolean
  /** For `acp`: the agent to start, and the variables that replace its program and its arguments. */
  readonly command?: AgentCommand
  readonly default_model?: string
  /** The model picker's offline list. Not a failover chain. */
  readonly fallback_models?: ReadonlyArray<string>
  /** A cheap model for side tasks. */
  readonly aux_model?: string
  readonly vision_model?: string
  readonly headers?: Readonly<Record<string, string>>
  /** The service takes the config's `provider_routing` as the body's `provider`. */
  readonly provider_routing?: boolean
  /** Where to get a key. */
  readonly key_url?: string
  readonly quirks?: Traits
  /** Applied in order, on top of `quirks`. */
  readonly rules?: ReadonlyArray<Rule>
}

/** A part of a base URL: from the config at this dotted path, else the first of these variables, else the default. */
export interface UrlVariable {
  readonly config?: string
  readonly env?: ReadonlyArray<string>
  readonly default?: string
  /** Values that are served from another host than `base_url` would give, and that host. */
  readonly hosts?: Readonly<Record<string, string>>
}

export interface AgentCommand {
  readonly program: string
  readonly args: ReadonlyArray<string>
  readonly program_env?: ReadonlyArray<string>
  readonly args_env?: ReadonlyArray<string>
}

/** What holds for some of a provider's models or protocols only. */
export interface Rule {
  /** A regular expression on the model id, in any letter case. */
  readonly model?: string
  /** The rule's `quirks` hold only on this protocol. */
  readonly on?: ApiMode
  /** The protocol that these models speak. */
  readonly api_mode?: ApiMode
  readonly quirks?: Traits
}
