import type { Effort } from "../../src/core/effort.ts"
import type { JsonObject } from "../../src/core/json.ts"
import { eachBudget, eachLevel, type Levels } from "../../src/providers/levels.ts"
import type { Rule } from "../../src/providers/profile.ts"
import type { Traits } from "../../src/providers/traits.ts"

/** The Chat Completions spelling. */
export const chatEfforts = (...levels: ReadonlyArray<Effort>): Levels =>
  eachLevel(levels, (level) => ({ reasoning_effort: level }))

/** The Responses spelling, which routers also take on Chat Completions. */
export const nestedEfforts = (...levels: ReadonlyArray<Effort>): Levels =>
  eachLevel(levels, (effort) => ({ reasoning: { effort } }))

export const thinkingOn = { thinking: { type: "enabled" } }
export const thinkingOff = { thinking: { type: "disabled" } }

/** A `thinking` switch with a level beside it. `max` is these models' name for `xhigh`. */
export const thinkingEfforts = (...levels: ReadonlyArray<Effort>): Levels => ({
  none: thinkingOff,
  ...eachLevel(levels, (level) => ({ ...thinkingOn, reasoning_effort: level })),
  xhigh: { ...thinkingOn, reasoning_effort: "max" }
})

/** A router takes every level for every model and maps it itself. */
export const routerQuirks: Traits = {
  efforts: nestedEfforts("none", "minimal", "low", "medium", "high", "xhigh"),
  effort_with_tools: undefined
}

export const routedClaudeCache: Rule = { model: "^~?anthropic/", quirks: { cache_markers: true } }

/** Mistral's tokenizer makes these demands, whoever hosts the model. */
export const mistralHistory: Traits = { nine_character_ids: true, assistant_after_tool: true }

/** What follows an open model from host to host. */
export const openModels: ReadonlyArray<Rule> = [
  { model: "(^|/)kimi-", quirks: { temperature: "omit" } },
  { model: "(^|/)trinity-large-thinking", quirks: { temperature: 0.5 } },
  { model: "(^|/)(mi[sx]|magis|minis|codes|devs|pix)tral", on: "chat_completions", quirks: mistralHistory }
]

/** A server that may hold any model. OpenAI's own models keep the levels of their family. */
export const selfHosted: ReadonlyArray<Rule> = [
  {
    model: "^(?!(openai/)?(gpt-|chatgpt-|o\\d))",
    on: "chat_completions",
    quirks: { efforts: chatEfforts("none", "low", "medium", "high") }
  },
  ...openModels
]

/** These refuse an assistant message that lacks `reasoning_content`, also behind a relay that passes bodies on. */
export const paddedModels: Rule = {
  model: "(^|/)(deepseek|kimi|mimo)-",
  on: "chat_completions",
  quirks: { reasoning_replay: "padded" }
}

const geminiThinking = (config: JsonObject): JsonObject => ({ extra_body: { google: { thinking_config: config } } })

const geminiLevels = (...levels: ReadonlyArray<Effort>): Levels =>
  eachLevel(levels, (level) => geminiThinking({ include_thoughts: false, thinking_level: level }))

const geminiBudgets = (budgets: Partial<Record<Effort, number>>): Levels =>
  eachBudget(budgets, (thinking_budget) => geminiThinking({ include_thoughts: false, thinking_budget }))

const onChat = (model: string, quirks: Traits): Rule => ({ model, on: "chat_completions", quirks })

/** Google's OpenAI-compatible endpoints. Thoughts stay off, as they would arrive mixed into the answer's text. */
export const geminiOnChat: ReadonlyArray<Rule> = [
  onChat("gemini-2\\.5-pro", { efforts: geminiBudgets({ minimal: 128, low: 2048, medium: 8192, high: 32768 }) }),
  onChat("gemini-2\\.5-flash", {
    efforts: geminiBudgets({ none: 0, minimal: 512, low: 2048, medium: 8192, high: 24576 })
  }),
  onChat("gemini-[3-9]", { efforts: geminiLevels("low", "medium", "high") }),
  onChat("gemini-3-pro", { efforts: geminiLevels("low", "high") }),
  onChat("gemini-3(\\.[0-6])?-flash", { efforts: geminiLevels("minimal", "low", "medium", "high") })
]

/** Names Locum on the services that list the apps which call them. */
export const attribution: Readonly<Record<string, string>> = { "x-title": "Locum" }
