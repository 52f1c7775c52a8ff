import * as Schema from "effect/Schema"
import { apiModes } from "../core/api-mode.ts"
import { efforts } from "../core/effort.ts"

const field = <S extends Schema.Top>(schema: S, description: string) =>
  Schema.optional(schema).annotateKey({ description })

const oneOrMany = <S extends Schema.Top>(schema: S) => Schema.Union([schema, Schema.Array(schema)])
const byName = <S extends Schema.Top>(schema: S) => Schema.Record(Schema.String, schema)

const Secret = Schema.Union([Schema.String, Schema.Redacted(Schema.String)])
const Count = Schema.Int.check(Schema.isGreaterThan(0))
/** Timers hold no more than 2^31 milliseconds. */
const Wait = Schema.Finite.check(Schema.isBetween({ minimum: 0, maximum: 2_000_000 }))
const Seconds = Wait.check(Schema.isGreaterThan(0))
const Fraction = Schema.Finite.check(Schema.isBetween({ minimum: 0, maximum: 1 }))
const Names = Schema.Array(Schema.String)

export const Effort = Schema.Literals(efforts)
export const Strategy = Schema.Literals(["fill_first", "round_robin", "least_used", "random"])

/** What holds for one model. */
export const ModelSettings = Schema.Struct({
  reasoning_effort: field(Effort, "The reasoning level on this route."),
  max_tokens: field(Count, "The output cap."),
  context_length: field(Count, "The model's whole window, in tokens."),
  vision: field(Schema.Boolean, "Whether the model takes images."),
  tools: field(Schema.Boolean, "Whether the model can call tools."),
  extra_body: field(Schema.JsonObject, "Merged into the top level of each request's body."),
  request_timeout_seconds: field(Seconds, "The limit on one whole attempt."),
  first_output_timeout_seconds: field(Seconds, "The limit on the wait for the first output."),
  stale_timeout_seconds: field(Seconds, "The limit on the wait between chunks.")
})

/** How to reach one endpoint. */
const Connection = Schema.Struct({
  base_url: field(Schema.String, "The endpoint."),
  api_mode: field(Schema.Literals(apiModes), "The wire protocol. By default it follows the provider and the URL."),
  api_key: field(oneOrMany(Secret), "A key for this endpoint alone, usually written ${VAR}. A list is a pool."),
  key_env: field(oneOrMany(Schema.String), "The variable that holds this endpoint's key. A list is a pool."),
  key_cmd: field(Schema.String, "A shell command that prints a token."),
  auth_mode: field(Schema.Literals(["api_key", "entra_id"]), "entra_id signs in to Azure through Entra ID."),
  entra: field(Schema.Struct({ scope: field(Schema.String, "The token's scope.") }), "For auth_mode: entra_id."),
  extra_headers: field(byName(Secret), "Added to each request."),
  ssl_verify: field(Schema.Boolean, "false accepts any certificate."),
  ssl_ca_cert: field(Schema.String, "A PEM file of certificate authorities to trust."),
  session_affinity_header: field(Schema.String, "A header that carries the conversation's id.")
})

const provider = field(Schema.String, "A provider's name or alias, a named endpoint, or custom.")
const model = field(Schema.String, "The model's id.")
const settings = { ...Connection.fields, ...ModelSettings.fields }

export const EntryFields = Schema.Struct({
  provider,
  model,
  ...settings,
  timeout: field(Seconds, "An auxiliary task's limit on this route. Elsewhere, request_timeout_seconds.")
})

export const EndpointFields = Schema.Struct({
  name: field(Schema.String, "What entries call it. Defaults to its key under providers."),
  enabled: field(Schema.Boolean, "false disables every route through it."),
  default_model: field(Schema.String, "The model for entries that name none."),
  ...settings
})

export const CronFields = Schema.Struct({ model_provider: provider, model })

export const AgentFields = Schema.Struct({
  api_max_retries: field(Schema.Int, "The total of attempts on one route. Default 3."),
  reasoning_effort: field(Effort, "The reasoning level where no entry sets one.")
})

export const FallbackFields = Schema.Struct({
  min_switch_reset_seconds: field(Wait, "Wait out a throttle that resets sooner than this. Default 0."),
  max_wait_seconds: field(Wait, "How long a call with no route left waits for a stated reset. Default 60."),
  mid_stream: field(Schema.Literals(["fail", "buffer", "continue"]), "What follows a failure after some output.")
})

export const StateFields = Schema.Struct({
  redis_url: field(Secret, "A Redis or Valkey server through which machines share health.")
})

export const CompressionFields = Schema.Struct({
  enabled: field(Schema.Boolean, "Whether the chat compresses a conversation that overflows. Default true."),
  protect_last_n: field(Schema.Int.check(Schema.isGreaterThanOrEqualTo(0)), "Recent messages to keep. Default 20."),
  abort_on_summary_failure: field(Schema.Boolean, "In the chat, fail rather than leave the middle out. Default false.")
})

export const ProviderRouting = Schema.Struct({
  sort: field(Schema.Literals(["price", "throughput", "latency"]), "How to rank upstream providers."),
  only: field(Names, "The only upstream providers to use."),
  ignore: field(Names, "Upstream providers never to use."),
  order: field(Names, "Upstream providers to try first."),
  require_parameters: field(Schema.Boolean, "Use only those that support every parameter."),
  data_collection: field(Schema.Literals(["allow", "deny"]), "Whether they may keep prompts.")
})

export const OpenRouter = Schema.Struct({
  response_cache: field(Schema.Boolean, "Whether OpenRouter answers an identical request from its cache."),
  response_cache_ttl: field(Count.check(Schema.isLessThanOrEqualTo(86_400)), "For how many seconds. Default 300."),
  min_coding_score: field(Fraction, "For the openrouter/pareto-code router.")
})

export const Guardrail = Schema.Struct({
  guardrail_identifier: field(Schema.String, "The guardrail's id or ARN."),
  guardrail_version: field(Schema.String, "Its version, or DRAFT."),
  trace: field(Schema.Literals(["enabled", "disabled", "enabled_full"]), "Whether Bedrock traces it.")
})

export const PromptCaching = Schema.Struct({
  cache_ttl: field(Schema.Literals(["5m", "1h"]), "How long a marked prompt stays cached. Default 5m.")
})

const Entry = Schema.Union([Schema.String, EntryFields]).annotate({ identifier: "Entry" })
const Entries = Schema.Array(Entry)

const Endpoint = Schema.Struct({
  ...EndpointFields.fields,
  models: field(Schema.Union([Names, byName(ModelSettings)]), "Its models, with settings for each if need be.")
}).annotate({ identifier: "Endpoint" })

const MainModel = Schema.Struct({
  provider,
  default: model,
  ...settings,
  aliases: field(byName(Schema.String), "Short names for provider/model."),
  persist_switch_by_default: field(Schema.Boolean, "Whether /model saves its choice unasked.")
})

const Task = Schema.Struct({
  ...EntryFields.fields,
  fallback_chain: field(Entries, "Where the task goes when its own provider cannot serve it.")
})

const Bedrock = Schema.Struct({
  region: field(Schema.String, "The AWS region."),
  guardrail: field(Guardrail, "Applied to every request.")
})

const Vertex = Schema.Struct({
  project_id: field(Schema.String, "The Google Cloud project."),
  region: field(Schema.String, "Default global.")
})

/** The routing keys of `config.yaml`, each in its main spelling. */
export const LocumConfig = Schema.Struct({
  model: field(Schema.Union([Schema.String, MainModel]), "The main model."),
  fallback_providers: field(Entries, "The routes to try after the main model, in order."),
  fallback_model: field(oneOrMany(Entry), "An older key, whose entries follow those of fallback_providers."),
  fallback: field(FallbackFields, "When to wait and when to move on."),
  providers: field(byName(Endpoint), "Named endpoints, and settings for built-in providers."),
  custom_providers: field(Schema.Array(Endpoint), "Named endpoints, as a list."),
  credential_pool_strategies: field(byName(Strategy), "How each provider's pool picks a credential."),
  auxiliary: field(byName(Task), "Routes for side tasks, by the task's name."),
  delegation: field(
    Schema.Struct({ ...EntryFields.fields, fallback_providers: field(Entries, "Sub-agents' own fallbacks.") }),
    "The route for sub-agents."
  ),
  cron: field(CronFields, "The route for scheduled jobs."),
  agent: field(
    Schema.Struct({ ...AgentFields.fields, reasoning_overrides: field(byName(Effort), "Levels by model.") }),
    "Attempts and reasoning."
  ),
  compression: field(CompressionFields, "How to compress a long conversation."),
  model_aliases: field(byName(Entry), "Short names for routes."),
  provider_routing: field(ProviderRouting, "Sent to aggregators as the body's provider."),
  prompt_caching: field(PromptCaching, "Prompt-cache markers."),
  openrouter: field(OpenRouter, "OpenRouter's own options."),
  bedrock: field(Bedrock, "Amazon Bedrock's own options."),
  vertex: field(Vertex, "Vertex AI's own options."),
  state: field(StateFields, "Where health is kept.")
})

/** A config in code: the keys of `config.yaml`, where a secret may also be `Redacted`. */
export type LocumConfig = typeof LocumConfig.Type
