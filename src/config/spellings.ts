/** A table whose keys are users' text, so that `constructor` finds nothing. */
const table = (spellings: Readonly<Record<string, ReadonlyArray<string>>>): ReadonlyMap<string, string> =>
  new Map(Object.entries(spellings).flatMap(([main, others]) => others.map((other) => [other, main] as const)))

const common = {
  base_url: ["url", "api_base", "api_url", "api_base_url", "baseurl", "endpoint"],
  api_key: ["api_keys", "apikey", "key"],
  key_env: ["api_key_env", "api_key_env_var", "env_key"],
  key_cmd: ["api_key_cmd", "key_command"],
  api_mode: ["transport"],
  extra_headers: ["default_headers", "headers"],
  max_tokens: ["max_output_tokens"],
  context_length: ["context_window"],
  vision: ["supports_vision"],
  tools: ["supports_tools"],
  request_timeout_seconds: ["timeout_seconds"]
}

const provider = ["model_provider", "default_provider"]

/** Other spellings of keys, each list in order of precedence. The main spelling leads unless the list places it. */
export const keySpellings = {
  main: table({ ...common, provider, model: ["default", "model", "name", "default_model", "model_name"] }),
  entry: table({
    ...common,
    model: ["default", "default_model", "model_name"],
    fallback_providers: ["fallback_model"]
  }),
  task: table({ ...common, model: ["default", "default_model"], fallback_chain: ["fallback_providers"] }),
  endpoint: table({
    ...common,
    default_model: ["model", "default"],
    request_timeout_seconds: ["timeout_seconds", "timeout"]
  }),
  flat: table({ provider, model: ["default", "default_model"], base_url: ["api_base"], key_env: ["api_key_env"] }),
  oldCompression: table({ provider: ["summary_provider"], model: ["summary_model"], base_url: ["summary_base_url"] })
}

/** Other spellings of a value, in snake case. */
export const valueSpellings: ReadonlyMap<string, string> = table({
  chat_completions: ["openai", "openai_chat", "chatcompletions", "openai_completions", "openai_compatible", "chat"],
  codex_responses: ["responses", "openai_responses"],
  anthropic_messages: ["anthropic", "messages"],
  bedrock_converse: ["bedrock", "converse"],
  gemini_native: ["gemini"],
  none: ["false", "disabled", "off", "no"]
})

/** Hermes's keys that may stand in a routing block and that Locum has no use for. */
export const inertKeys: ReadonlySet<string> = new Set([
  "discover_models",
  "download_timeout",
  "max_concurrency",
  "prefer_fast_model",
  "rate_limit_delay",
  "sticky_session",
  "stream_processing_mode"
])

export const snakeCase = (key: string): string =>
  key
    .trim()
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[-\s]/g, "_")
    .toLowerCase()
