import type { Effort } from "../core/effort.ts"
import type { JsonObject } from "../core/json.ts"
import type { Traits } from "./traits.ts"

export type Levels = NonNullable<Traits["efforts"]>

export const eachLevel = (levels: ReadonlyArray<Effort>, body: (level: Effort) => JsonObject): Levels =>
  Object.fromEntries(levels.map((level) => [level, body(level)]))

export const eachBudget = (budgets: Partial<Record<Effort, number>>, body: (tokens: number) => JsonObject): Levels =>
  Object.fromEntries(Object.entries(budgets).map(([level, tokens]) => [level, body(tokens)]))

/** Thinking as Claude took it up to 4.5, and as other models behind Anthropic's protocol take it. */
export const thinkingBudgets: Levels = {
  none: {},
  ...eachBudget({ minimal: 1024, low: 2048, medium: 8192, high: 16_384 }, (budget_tokens) => ({
    thinking: { type: "enabled", budget_tokens }
  }))
}
