import { expect, it } from "@effect/vitest"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Prompt from "effect/ai/Prompt"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import { Step } from "locum/testing"
import { rig } from "../support/rig.ts"

it.effect("a call with no toolkit sends and gets what one with an empty toolkit does", () =>
  Effect.gen(function* () {
    const { within, a } = yield* rig({ a: Step.answer({ reasoning: "Hm.", text: "Hello" }) })
    const short = yield* within(LanguageModel.generateText({ prompt: "Hi" }))
    const long = yield* within(LanguageModel.generateText({ prompt: "Hi", toolkit: Toolkit.empty }))
    expect(short.content).toStrictEqual(long.content)
    expect(a.requests[0]?.body).toEqual(a.requests[1]?.body)
  })
)

it.effect("an approval with no toolkit is still an error", () =>
  Effect.gen(function* () {
    const { within } = yield* rig({})
    const prompt = Prompt.make([
      {
        role: "assistant",
        content: [
          { type: "tool-call", id: "1", name: "pay", params: {} },
          { type: "tool-approval-request", approvalId: "a", toolCallId: "1" }
        ]
      },
      { role: "tool", content: [{ type: "tool-approval-response", approvalId: "a", approved: true }] }
    ])
    const error = yield* Effect.flip(within(LanguageModel.generateText({ prompt })))
    expect(error.reason._tag).toBe("ToolkitRequiredError")
  })
)
