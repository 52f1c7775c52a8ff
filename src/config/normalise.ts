import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import type { Source } from "../home/source.ts"
import { nearest } from "../providers/registry.ts"
import { blankEntry, type Config, type Entry, type Env, slug, type Task } from "./config.ts"
import { overlay, readEndpoints, readEntries, readEntry, without } from "./entries.ts"
import {
  child,
  isBlank,
  isMapping,
  items,
  keysOf,
  meantKey,
  members,
  readBlock,
  readValue,
  warn,
  warnOfUnknownKey
} from "./reader.ts"
import type { Node, Reader } from "./reader.ts"
import * as Input from "./schema.ts"
import { keySpellings, snakeCase } from "./spellings.ts"

export const chainKeys = ["fallback_providers", "fallback_model"]
/** The main model's keys that may stand at the top level. */
export const flatKeys = [
  "provider",
  "base_url",
  "api_key",
  "key_env",
  "api_mode",
  "context_length",
  ...[...keySpellings.flat.keys()].filter((key) => key !== "default")
]
/** Hermes's settings that stand beside the tasks. */
const notTasks = ["transient_retries", "free_only", "openrouter_model", "stream_only_base_urls"]

/** The key in its main spelling, else in camel or kebab case. */
export const section = (node: Node, key: string): Node => {
  const keys = keysOf(node).includes(key) ? [] : keysOf(node)
  return child(node, keys.find((written) => snakeCase(written) === key) ?? key)
}

const pick = (node: Node, keys: ReadonlyArray<string>): Node => ({
  path: node.path,
  value: Object.fromEntries(
    Object.entries(isMapping(node.value) ? node.value : {}).filter(([key]) => keys.includes(snakeCase(key)))
  )
})

/** Every place where the main chain may be declared, in order. */
export const chainSections = (root: Node): ReadonlyArray<Node> =>
  chainKeys.flatMap((key) => [section(root, key), section(section(root, "model"), key)])

const readMain = (reader: Reader, root: Node): Entry => {
  const node = section(root, "model")
  const inner = ["default", "model"].map((key) => child(node, key)).find(({ value }) => isMapping(value))
  const nested = [...chainKeys, "aliases", "persist_switch_by_default", ...(inner ? ["model"] : [])]
  const outer = readEntry(reader, node, { spellings: keySpellings.main, nested }).entry
  const block = inner ? overlay(readEntry(reader, inner, { spellings: keySpellings.main }).entry, outer) : outer
  // A map under `default` is someone's anchor, and text is the model's id, which lost its indentation.
  const beside = typeof child(root, "default").value === "string" ? [...flatKeys, "default"] : flatKeys
  const flat = readEntry(reader, pick(root, beside), { spellings: keySpellings.flat }).entry
  if (flat.provider !== undefined && block.provider !== undefined && slug(flat.provider) !== slug(block.provider)) {
    reader.warnings.push(
      `${flat.origin.provider} and the keys beside it are ignored, as ${block.origin.provider} is set. Remove them.`
    )
    return block
  }
  if (flat.base_url !== undefined && block.base_url !== undefined && flat.base_url !== block.base_url) {
    reader.warnings.push(`${flat.origin.base_url} is ignored, as ${block.origin.base_url} is set. Remove it.`)
  }
  return overlay(flat, block)
}

const RUN_ON_KEY = /^(provider|default|model|name|base_url):/

/** A main model that tries and fails to say where it goes is not left to detection, which would bill someone. */
const unlessGarbled = (reader: Reader, root: Node, main: Entry): Entry => {
  if (main.provider !== undefined || main.base_url !== undefined) return main
  const node = section(root, "model")
  const saysWhere = (key: string) => nearest(snakeCase(key), ["provider", "base_url"]) !== undefined
  const isSlip = (key: string) => saysWhere(key) && !["provider", "providers", "base_url"].includes(snakeCase(key))
  const isGarbled =
    (Array.isArray(node.value) && node.value.length > 0) ||
    RUN_ON_KEY.test(main.model ?? "") ||
    keysOf(node).some((key) => isSlip(key) && !keySpellings.main.has(snakeCase(key))) ||
    keysOf(root).some((key) => isSlip(key) || (key.startsWith("model.") && saysWhere(key.slice("model.".length))))
  if (!isGarbled) return main
  const provider = `${main.at} does not say where it goes in a way that can be read. Write "provider: NAME" indented under "model:".`
  return { ...main, model: undefined, faults: { provider, ...main.faults } }
}

const readTasks = (reader: Reader, root: Node): ReadonlyMap<string, Task> => {
  const tasks = new Map<string, Task>()
  const auxiliary = section(root, "auxiliary")
  if (child(auxiliary, "free_only").value === true) {
    warn(reader, child(auxiliary, "free_only"), "has no effect. Choose a main provider, or name each task's own.")
  }
  for (const [name, node] of members(reader, auxiliary)) {
    if (notTasks.includes(name)) continue
    if (name in Input.EntryFields.fields && !isMapping(node.value)) {
      warn(reader, node, "is ignored, as it is under no task. Indent it under a task's name, such as compression.")
      continue
    }
    const options = { spellings: keySpellings.task, nested: ["fallback_chain", "enabled", "language"] }
    const { entry, nested } = readEntry(reader, node, options)
    tasks.set(name, {
      entry: entry.model === "auto" ? without(entry, ["model"]) : entry,
      fallbacks: readEntries(reader, items(nested("fallback_chain")))
    })
  }
  const oldKeys = pick(section(root, "compression"), [...keySpellings.oldCompression.keys()])
  const old = readEntry(reader, oldKeys, { spellings: keySpellings.oldCompression }).entry
  const { entry = blankEntry(old.at), fallbacks = [] } = tasks.get("compression") ?? {}
  const isRouted = ({ provider, base_url }: Entry) => provider !== undefined || base_url !== undefined
  if (!isRouted(entry) && (isRouted(old) || old.model !== undefined)) {
    tasks.set("compression", { entry: overlay(old, entry), fallbacks })
  }
  return tasks
}

const readDelegation = (reader: Reader, node: Node): Config["delegation"] => {
  const { entry, nested } = readEntry(reader, node, { nested: ["fallback_providers"], shared: true })
  const chain = nested("fallback_providers")
  return { entry, fallbacks: isBlank(chain.value) ? undefined : readEntries(reader, items(chain)) }
}

/** `cron.provider` picks Hermes's scheduler, not a model's provider, so it is not read. */
const readCron = (reader: Reader, node: Node): Entry => {
  const spellings = new Map([["model_provider", "provider"]])
  const known = Object.keys(Input.CronFields.fields)
  const meant = keysOf(node)
    .map(snakeCase)
    .filter((key) => nearest(key, known) !== undefined)
  return readEntry(reader, pick(node, meant), { spellings }).entry
}

const readAliases = (reader: Reader, sections: ReadonlyArray<Node>): ReadonlyMap<string, Entry> =>
  new Map(
    sections
      .flatMap((node) => members(reader, node))
      .map(([name, node]) => [name.toLowerCase(), readEntry(reader, node).entry])
  )

const readTable = <S extends typeof Input.Effort | typeof Input.Strategy>(reader: Reader, node: Node, schema: S) =>
  new Map(
    members(reader, node).flatMap(([name, member]) => {
      const value = readValue(reader, member, schema)
      return value === undefined ? [] : [[slug(name), value] as const]
    })
  )

/** Other sections load silently, but a slip in `fallback_providers` would leave the chain silently empty. */
const warnOfMisspeltSections = (reader: Reader, root: Node): void => {
  const known = [...Object.keys(Input.LocumConfig.fields), ...flatKeys]
  for (const [name, node] of members(reader, root)) {
    const key = snakeCase(name)
    if (known.includes(key)) continue
    const [head = "", ...rest] = key.split(".")
    if (rest.length > 0 && known.includes(head)) {
      warn(reader, node, `is ignored, as YAML has no dotted keys. Write ${rest.join(".")}: indented under ${head}:.`)
      continue
    }
    const meant = meantKey(key, known)
    if (meant !== undefined) warnOfUnknownKey(reader, node, meant)
  }
}

/** `fallback` is easily taken for the chain. */
const readFallbackRules = (reader: Reader, node: Node): typeof Input.FallbackFields.Type => {
  const routeKeys = keysOf(node).filter((key) => /^(provider|model|chain)s?$/.test(key))
  const isRules = isMapping(node.value) || items(node).length === 0
  if (!isRules || routeKeys.length > 0) {
    warn(reader, node, "holds routes, which are ignored there. List them under fallback_providers.")
  }
  return isRules ? readBlock(reader, node, Input.FallbackFields, { nested: routeKeys }).values : {}
}

/** Turns a config, however it is spelt, into the one shape that the resolver reads. It never fails: it warns. */
export const normalise = (source: Source, env: Env): Config => {
  const reader: Reader = { source, env, warnings: [] }
  const root: Node = { path: [], value: source.value }
  const at = (...path: ReadonlyArray<string>) => path.reduce(section, root)
  warnOfMisspeltSections(reader, root)

  const agent = readBlock(reader, at("agent"), Input.AgentFields, { nested: ["reasoning_overrides"], shared: true })
  const fallback = readFallbackRules(reader, at("fallback"))
  const compression = readBlock(reader, at("compression"), Input.CompressionFields, { shared: true }).values
  const redisUrl = readBlock(reader, at("state"), Input.StateFields, { shared: true }).values.redis_url
  return {
    main: { ...unlessGarbled(reader, root, readMain(reader, root)), urlGivenIn: "model" },
    fallbacks: readEntries(reader, chainSections(root).flatMap(items)),
    endpoints: readEndpoints(reader, [at("providers"), at("custom_providers")]),
    tasks: readTasks(reader, root),
    delegation: readDelegation(reader, at("delegation")),
    cron: readCron(reader, at("cron")),
    aliases: readAliases(reader, [at("model", "aliases"), at("model_aliases")]),
    persistSwitchByDefault: readValue(reader, at("model", "persist_switch_by_default"), Schema.Boolean) ?? false,
    strategies: readTable(reader, at("credential_pool_strategies"), Input.Strategy),
    reasoning: {
      effort: agent.values.reasoning_effort,
      overrides: readTable(reader, agent.nested("reasoning_overrides"), Input.Effort)
    },
    failover: {
      maxAttempts: Math.max(1, agent.values.api_max_retries ?? 3),
      minSwitchResetSeconds: fallback.min_switch_reset_seconds ?? 0,
      maxWaitSeconds: fallback.max_wait_seconds ?? 60,
      midStream: fallback.mid_stream ?? "fail"
    },
    state: { redisUrl: typeof redisUrl === "string" ? Redacted.make(redisUrl) : redisUrl },
    compression: {
      enabled: compression.enabled ?? true,
      protectLastN: compression.protect_last_n ?? 20,
      abortOnSummaryFailure: compression.abort_on_summary_failure ?? false
    },
    providerRouting: readBlock(reader, at("provider_routing"), Input.ProviderRouting).values,
    openrouter: readBlock(reader, at("openrouter"), Input.OpenRouter, { shared: true }).values,
    guardrail: readBlock(reader, at("bedrock", "guardrail"), Input.Guardrail).values,
    cacheTtl: readBlock(reader, at("prompt_caching"), Input.PromptCaching, { shared: true }).values.cache_ttl,
    textAt: (path) => readText(reader, at(...path.split("."))),
    warnings: reader.warnings
  }
}

/** Keeps a reference to an unset variable, so that the route is disabled rather than sent to a default region. */
const readText = (reader: Reader, node: Node): string | undefined =>
  isMapping(node.value) ? undefined : readEntry({ ...reader, warnings: [] }, node).entry.model
