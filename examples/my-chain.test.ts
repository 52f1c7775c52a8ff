// A property test of your own chain: whatever outage hits the primary, the caller gets one whole answer.
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { LanguageModel } from "effect/ai"
import { Locum, type LocumConfig } from "locum"
import { arbitraryFault, makeFake } from "locum/testing"

/** Your config, with the two addresses left open. */
const myConfig = (primaryUrl: string, backupUrl: string): LocumConfig => ({
  model: { provider: "gpu-box", default: "qwen3-32b" },
  fallback_providers: [{ provider: "relay", model: "claude-haiku-4-5" }],
  providers: {
    "gpu-box": { base_url: `${primaryUrl}/v1`, api_key: "primary-key" },
    relay: { base_url: backupUrl, api_key: "backup-key", api_mode: "anthropic_messages" }
  },
  agent: { api_max_retries: 1 }
})

const outage = arbitraryFault({ kinds: ["capacity", "rate_limit", "transient", "auth", "not_found"] })

it.live.prop(
  "any outage of the primary is answered by the backup, with its own key",
  [outage],
  ([fault]) =>
    Effect.gen(function* () {
      const primary = yield* makeFake(fault)
      const backup = yield* makeFake("A whole answer")
      const layer = Locum.layer({ config: myConfig(primary.url, backup.url), onEvent: () => Effect.void })

      const reply = yield* Effect.provide(LanguageModel.generateText({ prompt: "Hello" }), layer)

      expect(reply.text).toBe("A whole answer")
      expect(backup.requests.map(({ key }) => key)).toEqual(["backup-key"])
    }).pipe(Effect.scoped),
  { arbitrary: { runs: 40, seed: 1 } }
)
