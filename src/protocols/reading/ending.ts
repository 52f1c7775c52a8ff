import type { FinishReason } from "../../core/reply.ts"

/** One table for all protocols, because compatible servers pass on their upstream's word. */
const words = {
  stop: "stop end_turn stop_sequence completed eos eos_token",
  tool_calls: "tool_calls tool_use function_call",
  length: "length max_tokens max_output_tokens model_length model_context_window_exceeded continuation",
  content_filter:
    "content_filter content_filtered refusal sensitive guardrail_intervened safety recitation blocklist spii " +
    "prohibited_content image_safety image_prohibited_content image_recitation model_armor escalation language",
  failed:
    "error failed abort cancelled network_error insufficient_system_resource schema_enforcement_failed " +
    "malformed_function_call malformed_response malformed_tool_use malformed_model_output unexpected_tool_call " +
    "too_many_tool_calls missing_thought_signature pup_limited_disabled queued in_progress"
}

const meanings = new Map(
  (["stop", "tool_calls", "length", "content_filter", "failed"] as const).flatMap((meaning) =>
    words[meaning].split(" ").map((word) => [word, meaning] as const)
  )
)

/** What a provider's word for its ending means. Throws if it means that generation failed. */
export const finishReasonOf = (word: string | undefined): FinishReason => {
  if (word === undefined) return "stop"
  const meaning = meanings.get(word.toLowerCase()) ?? "other"
  if (meaning === "failed") throw new Error(`The provider gave up on its reply: ${word}`)
  return meaning
}

/** A refusal's category and explanation, as far as they are given. */
export const describeRefusal = (...details: ReadonlyArray<string | undefined>): string | undefined =>
  details.filter(Boolean).join(": ") || undefined
