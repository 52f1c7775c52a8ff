import type { JsonObject } from "../../core/json.ts"
import type { Call } from "../call.ts"
import { type Claude, claudeOf, isThinking } from "../claude.ts"
import { isSet, list, object, objects, string } from "../json.ts"
import { allBlocks, eachBlock, historyRules, imagesWithin } from "./claude-history.ts"
import { all, first, rootCombinator, type Rule, subschemas, unknownField, type Verdict, words } from "./rule.ts"

const fields = words(`
  cache_control container diagnostics inference_geo max_tokens messages metadata model output_config service_tier speed
  stop_sequences stream system temperature thinking tool_choice tools top_k top_p user_profile_id workspace_id`)

/** Fields that need a beta header, and how that beta's name starts. */
const betaFields: Readonly<Record<string, string>> = {
  block_binding: "thinking-binding-controls-",
  compaction: "compact-",
  context_management: "context-management-",
  fallbacks: "server-side-fallback-",
  mcp_servers: "mcp-client-",
  output_format: "structured-outputs-"
}

const blockFields: Readonly<Record<string, ReadonlySet<string>>> = {
  text: words("type text cache_control citations"),
  image: words("type source cache_control transformations"),
  thinking: words("type thinking signature"),
  redacted_thinking: words("type data"),
  tool_use: words("type id name input cache_control caller toolset_name"),
  tool_result: words("type tool_use_id content is_error status cache_control toolset_name")
}

const hasBetaFor = (field: string, { headers }: Call): boolean => {
  const beta = betaFields[field]
  return beta !== undefined && String(headers["anthropic-beta"]).includes(beta)
}

const extraInput = (at: string): string => `${at}: Extra inputs are not permitted`

const knownFields = all(
  (call) =>
    first(Object.keys(call.body), (field) => !fields.has(field) && !hasBetaFor(field, call) && extraInput(field)),
  (call) =>
    "block_binding" in object(call.body.thinking) &&
    (!hasBetaFor("block_binding", call) || (claudeOf(call.model)?.version ?? Infinity) <= 406) &&
    extraInput("thinking.block_binding"),
  eachBlock((block, at) => {
    const known = blockFields[string(block.type)]
    const extra = known && unknownField(block, known)
    return extra && extraInput(`${at}.${extra}`)
  })
)

const samplingFields = ["temperature", "top_p", "top_k"]

const newerVersion = all(
  ({ body }) => first(samplingFields, (field) => field in body && extraInput(field)),
  eachBlock(({ type, citations }, at, role) => {
    if (role === "assistant")
      return type === "document" && `${at}: document blocks are not allowed in assistant messages`
    return type === "text" && list(citations).length > 0 && `${at}.citations: not allowed on user text`
  })
)

const apiVersion: Rule = (call) => {
  const version = call.headers["anthropic-version"]
  if (version === undefined) return "anthropic-version: header is required"
  if (version === "2026-10-21") return newerVersion(call)
  return version !== "2023-06-01" && `anthropic-version: "${String(version)}" is not a valid version`
}

const outputCap = ({ family, version }: Claude): number => {
  if (version >= 406) return 128_000
  if (family === "opus" && version >= 400 && version < 405) return 32_000
  if (version >= 307) return 64_000
  return version === 305 ? 8192 : 4096
}

const withinOutputCap: Rule = ({ model, body: { max_tokens: limit } }) => {
  const claude = claudeOf(model)
  return (
    claude !== undefined &&
    Number(limit) > outputCap(claude) &&
    `max_tokens: ${Number(limit)} > ${outputCap(claude)}, which is the maximum allowed number of output tokens for ${model}`
  )
}

const budgetFits: Rule = ({ body }) => {
  const { type, budget_tokens: budget } = object(body.thinking)
  if (type !== "enabled") return undefined
  if (!(Number(budget) >= 1024)) return "thinking.enabled.budget_tokens: Input should be greater than or equal to 1024"
  return (
    isSet(body.max_tokens) &&
    Number(budget) >= Number(body.max_tokens) &&
    "`max_tokens` must be greater than `thinking.budget_tokens`."
  )
}

const thinkingTypesOf = ({ family, version }: Claude): string => {
  if (family === "fable" || version >= 505) return "adaptive"
  if (version >= 407) return "adaptive disabled"
  if (version === 406) return "adaptive enabled disabled"
  return version >= 307 ? "enabled disabled" : "disabled"
}

const effortsOf = ({ family, version }: Claude, thinkingOff: boolean): string => {
  if (version < 406) return family === "opus" && version === 405 ? "low medium high" : ""
  if (version === 406) return "low medium high max"
  return family === "opus" && version >= 500 && thinkingOff ? "low medium high" : "low medium high xhigh max"
}

const thinkingSuitsTheModel: Rule = ({ model, body }) => {
  const claude = claudeOf(model)
  const { type } = object(body.thinking)
  const { effort } = object(body.output_config)
  if (claude === undefined) return undefined
  if (isSet(type) && !words(thinkingTypesOf(claude)).has(string(type))) {
    return `"thinking.type.${string(type)}" is not supported for this model.`
  }
  return (
    isSet(effort) &&
    !words(effortsOf(claude, type === "disabled")).has(string(effort)) &&
    `This model does not support effort level '${string(effort)}'.`
  )
}

const defaultSampling: Rule = ({ model, body: { temperature, top_p, top_k, thinking } }) => {
  if (Number(temperature) > 1) return "temperature: range: 0..1"
  const always = (claudeOf(model)?.version ?? 0) >= 407
  if (!always && (object(thinking).type ?? "disabled") === "disabled") return undefined
  const changed =
    (isSet(temperature) && temperature !== 1 && "temperature") ||
    (isSet(top_p) && Number(top_p) < (always ? 1 : 0.95) && "top_p") ||
    (isSet(top_k) && "top_k")
  return (
    changed && `\`${changed}\` ${always ? "is deprecated for this model." : "may not be set when thinking is enabled."}`
  )
}

const unforcedTools: Rule = ({ model, body }) => {
  const { type } = object(body.tool_choice)
  if (type !== "any" && type !== "tool") return undefined
  if (object(body.thinking).type === "enabled") return "Thinking may not be enabled when tool_choice forces tool use."
  const { family, version = 0 } = claudeOf(model) ?? {}
  return version >= (family === "fable" ? 501 : 505) && `tool_choice: type "${type}" is not supported for this model.`
}

const notInStrictSchemas = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "maxItems",
  "uniqueItems"
]

const strictFormats = words("date-time time date duration email hostname uri ipv4 ipv6 uuid")

const unsupportedKeyword = (schema: JsonObject): Verdict =>
  notInStrictSchemas.find((keyword) => keyword in schema) ||
  (Number(schema.minItems) > 1 && "minItems") ||
  (isSet(schema.format) && !strictFormats.has(string(schema.format)) && "format") ||
  first(subschemas(schema), unsupportedKeyword)

const wellFormedTools: Rule = ({ body }) =>
  first(objects(body.tools), ({ type, name, input_schema, strict }, index) => {
    if (isSet(type) && type !== "custom") return undefined
    const at = `tools.${index}.custom`
    const schema = object(input_schema)
    if (!/^[\w-]{1,128}$/.test(string(name))) return `${at}.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'`
    if (rootCombinator(schema)) return `${at}.input_schema: does not support oneOf, allOf, or anyOf at the top level`
    if (schema.type !== "object") return `${at}.input_schema.type: Input should be 'object'`
    const keyword = strict === true && unsupportedKeyword(schema)
    return typeof keyword === "string" && `${at}: property '${keyword}' is not supported`
  })

const cacheMarkers: Rule = (call) => {
  const { body } = call
  const marked = [...objects(body.tools), ...objects(body.system), ...allBlocks(call), body].filter((holder) =>
    isSet(holder.cache_control)
  )
  const ttls = marked.map(({ cache_control }) => object(cache_control).ttl ?? "5m")
  if (marked.length > 4) return `A maximum of 4 blocks with cache_control may be provided. Found ${marked.length}.`
  if (marked.some(isThinking)) return "cache_control cannot be set for thinking blocks"
  return (
    ttls.some((ttl, index) => ttl === "1h" && ttls[index - 1] === "5m") &&
    "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block."
  )
}

const visibleStops: Rule = ({ body }) =>
  list(body.stop_sequences).some((sequence) => string(sequence).trim() === "") &&
  "stop_sequences: each stop sequence must contain non-whitespace"

/** What Claude demands wherever it is served. */
export const claudeRules: Rule = all(
  historyRules,
  knownFields,
  withinOutputCap,
  thinkingSuitsTheModel,
  budgetFits,
  defaultSampling,
  unforcedTools,
  wellFormedTools,
  visibleStops,
  cacheMarkers
)

export const anthropicRules: Rule = all(
  apiVersion,
  ({ body }) => first(["model", "max_tokens"], (field) => !isSet(body[field]) && `${field}: Field required`),
  claudeRules,
  imagesWithin(10)
)
