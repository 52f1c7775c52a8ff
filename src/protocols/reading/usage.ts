import type { JsonObject } from "../../core/json.ts"
import type { Usage } from "../../core/reply.ts"
import { asNumber, asObject } from "../json.ts"

/** The sum of the counts that are known, if any is. */
export const total = (...counts: ReadonlyArray<number | undefined>): number | undefined =>
  counts.reduce((sum, count) => (count === undefined ? sum : (sum ?? 0) + count), undefined)

/** Usage as Chat Completions and Responses give it, and as DeepSeek and Kimi spell their cache hits. */
export const openAiUsage = (usage: JsonObject): Usage => {
  const input = asObject(usage.prompt_tokens_details ?? usage.input_tokens_details)
  const output = asObject(usage.completion_tokens_details ?? usage.output_tokens_details)
  return {
    input: asNumber(usage.prompt_tokens ?? usage.input_tokens),
    output: asNumber(usage.completion_tokens ?? usage.output_tokens),
    cacheRead: asNumber(input?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens),
    cacheWrite: asNumber(input?.cache_write_tokens),
    reasoning: asNumber(output?.reasoning_tokens),
    cost: asNumber(usage.cost)
  }
}
