import type { ApiMode } from "../core/api-mode.ts"
import type { Effort } from "../core/effort.ts"
import type { JsonObject } from "../core/json.ts"
import { eachBudget, eachLevel, type Levels, thinkingBudgets } from "./levels.ts"
import type { Traits } from "./traits.ts"

/** What holds for some models whoever serves them. */
interface Family {
  /** Tested on the bare id: in lower case, with no vendor prefix, and with hyphens for dots. */
  readonly model: RegExp
  /** The versions meant: `from` this one, and `below` that. */
  readonly from?: number
  readonly below?: number
  readonly traits?: Traits
  readonly on?: Partial<Record<ApiMode, Traits>>
}

const claudeEfforts = (efforts: Levels): Family["on"] => ({
  anthropic_messages: { efforts },
  bedrock_converse: {
    efforts: Object.fromEntries(
      Object.entries(efforts).map(([level, fields]) => [level, { additionalModelRequestFields: fields }])
    )
  }
})

// Without `display`, 4.7 and later send thinking blocks with no text.
const adaptive = (...levels: ReadonlyArray<Effort>): Levels =>
  eachLevel(levels, (effort) => ({ thinking: { type: "adaptive", display: "summarized" }, output_config: { effort } }))

const thinkingOff: Levels = { none: { thinking: { type: "disabled" } } }
const everyAdaptiveLevel = adaptive("low", "medium", "high", "xhigh", "max")

const onClaudeProtocols = (traits: Traits): Family["on"] => ({ anthropic_messages: traits, bedrock_converse: traits })

/** Claude's limit is on the base64. */
const claudeImages = (megabytes: number): Traits => ({
  max_image_bytes: megabytes * 2 ** 20 * 0.75,
  max_image_side: 8000,
  many_images: { over: 20, max_side: 2000 }
})

const claude: ReadonlyArray<Family> = [
  {
    model: /^claude-/,
    traits: { vision: true, tools: true, plain_ids: true, rich_tool_results: true },
    on: {
      anthropic_messages: { cache_markers: true, ...claudeImages(10) },
      bedrock_converse: claudeImages(5)
    }
  },
  { model: /^claude-/, from: 3, below: 3.7, traits: { efforts: {}, max_output_tokens: 4096 } },
  { model: /^claude-3-5-/, traits: { max_output_tokens: 8192 } },
  { model: /^claude-/, from: 3, below: 4.6, traits: { context_length: 200_000 } },
  {
    model: /^claude-/,
    from: 3.7,
    traits: { max_output_tokens: 64_000 },
    on: onClaudeProtocols({ cache_markers: true })
  },
  { model: /^claude-/, from: 3.7, below: 4.6, on: claudeEfforts(thinkingBudgets) },
  { model: /^claude-.*opus/, from: 4, below: 4.5, traits: { max_output_tokens: 32_000 } },
  { model: /^claude-/, from: 4.5, on: onClaudeProtocols({ structured_output: "schema" }) },
  { model: /^claude-(?!haiku)/, from: 4.6, traits: { context_length: 1_000_000, max_output_tokens: 128_000 } },
  { model: /^claude-/, from: 4.6, on: claudeEfforts({ ...thinkingOff, ...adaptive("low", "medium", "high", "max") }) },
  {
    model: /^claude-/,
    from: 4.7,
    traits: { temperature: "omit" },
    on: claudeEfforts({ ...thinkingOff, ...everyAdaptiveLevel })
  },
  { model: /^claude-(opus|fable|mythos)/, from: 4.8, on: { anthropic_messages: { system_turns: true } } },
  { model: /^claude-(fable|mythos)/, traits: { temperature: "omit" }, on: claudeEfforts(everyAdaptiveLevel) },
  { model: /^claude-(fable|mythos)/, from: 5.1, traits: { forced_tool_choice: false } },
  {
    model: /^claude-(opus|sonnet)/,
    from: 5.5,
    traits: { forced_tool_choice: false },
    on: claudeEfforts(everyAdaptiveLevel)
  }
]

const openAiEfforts = (...levels: ReadonlyArray<Effort>): Family["on"] => ({
  chat_completions: { efforts: eachLevel(levels, (level) => ({ reasoning_effort: level })) },
  codex_responses: {
    efforts: eachLevel(levels, (effort): JsonObject => ({
      reasoning: effort === "none" ? { effort } : { effort, summary: "auto" }
    }))
  }
})

const openAiReasoner: Traits = { temperature: "omit", max_tokens_field: "max_completion_tokens", system_turns: true }

const openAi: ReadonlyArray<Family> = [
  { model: /^(gpt-[34]|chatgpt-4)/, traits: { efforts: {}, system_turns: true } },
  { model: /^gpt-3-?5-turbo/, traits: { context_length: 16_385, max_output_tokens: 4096, vision: false } },
  { model: /^gpt-4-turbo/, traits: { context_length: 128_000, max_output_tokens: 4096 } },
  { model: /^(gpt-3|gpt-4-turbo)/, traits: { structured_output: "json_object" } },
  { model: /^(chat)?gpt-4o/, traits: { context_length: 128_000, max_output_tokens: 16_384 } },
  { model: /^gpt-4o(-mini)?($|-\d)/, traits: { vision: true } },
  { model: /^gpt-4-1($|-)/, traits: { context_length: 1_047_576, max_output_tokens: 32_768, vision: true } },
  {
    model: /^o[134]($|-)/,
    traits: { ...openAiReasoner, context_length: 200_000, max_output_tokens: 100_000, vision: true },
    on: openAiEfforts("low", "medium", "high")
  },
  { model: /^(o[34]($|-)|gpt-[5-9])/, on: { chat_completions: { omit_fields: ["stop"] } } },
  { model: /^o[13]-mini/, traits: { vision: false } },
  {
    model: /^gpt-[5-9]/,
    traits: { ...openAiReasoner, max_output_tokens: 128_000, vision: true },
    on: openAiEfforts("minimal", "low", "medium", "high")
  },
  { model: /^gpt-5/, below: 5.4, traits: { context_length: 400_000 } },
  { model: /^gpt-5/, from: 5.4, traits: { context_length: 1_050_000 } },
  { model: /^gpt-5.*-(mini|nano)/, traits: { context_length: 400_000 } },
  { model: /^gpt-5/, from: 5.1, on: openAiEfforts("none", "low", "medium", "high") },
  { model: /^gpt-5/, from: 5.2, on: openAiEfforts("none", "low", "medium", "high", "xhigh") },
  { model: /^gpt-5/, from: 5.6, on: openAiEfforts("none", "low", "medium", "high", "xhigh", "max") },
  { model: /^gpt-5/, from: 5.4, on: { chat_completions: { effort_with_tools: "none" } } },
  { model: /^gpt-[6-9]/, on: openAiEfforts("low", "medium", "high", "xhigh") },
  { model: /^gpt-5.*-codex/, on: openAiEfforts("low", "medium", "high") },
  { model: /^gpt-5.*-codex/, from: 5.2, on: openAiEfforts("low", "medium", "high", "xhigh") },
  { model: /^gpt-5.*-pro/, on: openAiEfforts("high") },
  { model: /^gpt-[5-9].*-pro/, from: 5.2, on: openAiEfforts("medium", "high", "xhigh") },
  { model: /^gpt-5.*-chat/, traits: { efforts: {}, context_length: 128_000, max_output_tokens: 16_384 } },
  { model: /^gpt-oss/, traits: { vision: false }, on: openAiEfforts("low", "medium", "high") }
]

const thinkingConfig = (config: JsonObject): JsonObject => ({ generationConfig: { thinkingConfig: config } })

const geminiBudgets = (budgets: Partial<Record<Effort, number>>): Family["on"] => ({
  gemini_native: {
    efforts: eachBudget(budgets, (thinkingBudget) =>
      thinkingConfig({ thinkingBudget, includeThoughts: thinkingBudget > 0 })
    )
  }
})

const geminiLevel = (thinkingLevel: Effort) => thinkingConfig({ thinkingLevel, includeThoughts: true })

const geminiLevels = (levels: ReadonlyArray<Effort>, more?: Levels): Family["on"] => ({
  gemini_native: { efforts: { ...eachLevel(levels, geminiLevel), ...more } }
})

const gemini: ReadonlyArray<Family> = [
  { model: /^gemini-/, traits: { vision: true } },
  { model: /^gemini-\d/, below: 2.5, traits: { efforts: {}, max_output_tokens: 8192 } },
  {
    model: /^gemini-(?!.*(image|tts))/,
    from: 2.5,
    below: 4,
    traits: { context_length: 1_048_576, max_output_tokens: 65_536 }
  },
  { model: /^gemini-2-5-pro/, on: geminiBudgets({ minimal: 128, low: 2048, medium: 8192, high: 32_768 }) },
  { model: /^gemini-2-5-flash/, on: geminiBudgets({ none: 0, minimal: 128, low: 2048, medium: 8192, high: 24_576 }) },
  {
    model: /^gemini-2-5-flash-lite/,
    on: geminiBudgets({ none: 0, minimal: 512, low: 2048, medium: 8192, high: 24_576 })
  },
  // A `-latest` alias is taken to be a current model.
  {
    model: /^gemini-([3-9]|[a-z-]+-latest)/,
    traits: { signed_calls: true },
    on: geminiLevels(["low", "medium", "high"])
  },
  { model: /^gemini-3-pro/, on: geminiLevels(["low", "high"], { medium: geminiLevel("high") }) },
  { model: /^gemini-3.*-flash/, below: 3.7, on: geminiLevels(["minimal", "low", "medium", "high"]) }
]

const others: ReadonlyArray<Family> = [
  { model: /^deepseek-(chat|reasoner|r1|v3)/, traits: { vision: false } },
  { model: /^(qwen|gemma)/, traits: { system_turns: false } },
  // Anthropic's protocol demands a cap, and the one for an unknown model would cut these short.
  { model: /^minimax-/, on: { anthropic_messages: { default_max_tokens: 131_072 } } },
  { model: /^qwen3-([5-9]-)?(max|plus|flash|coder)/, on: { anthropic_messages: { default_max_tokens: 65_536 } } },
  // Most take no level; xAI's profile names those that do.
  { model: /^grok-/, on: { codex_responses: { efforts: { none: {} } } } },
  { model: /^nova-(micro|lite|pro|premier)-v1/, traits: { max_output_tokens: 10_000 } },
  { model: /^nova-micro/, traits: { vision: false } }
]

/** A later entry's trait replaces an earlier one's. */
const families = [...claude, ...openAi, ...gemini, ...others]

/** `us.anthropic.claude-sonnet-4-6` and `anthropic/claude-sonnet-4.6` are both `claude-sonnet-4-6`. */
const bareId = (model: string): string =>
  model
    .slice(model.lastIndexOf("/") + 1)
    .toLowerCase()
    .replace(/^(?:[a-z-]+\.){1,2}(?=[a-z])/, "")
    .replaceAll(".", "-")

/** The first number in the id. A date or a size after it is no minor version. */
const versionOf = (id: string): number => {
  const [, major, minor = 0] = /(\d)(?:-(\d)(?![\da-z]))?/.exec(id) ?? []
  return Number(`${major}.${minor}`)
}

/** What is known of a model from its id alone. */
export const familyTraits = (model: string, apiMode: ApiMode): Traits => {
  const id = bareId(model)
  const version = versionOf(id)
  const traits: Traits = {}
  for (const { model: pattern, from, below, traits: always, on } of families) {
    const inRange = (from === undefined || version >= from) && (below === undefined || version < below)
    if (inRange && pattern.test(id)) Object.assign(traits, always, on?.[apiMode])
  }
  return traits
}
