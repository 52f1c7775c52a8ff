// Uses every entry point as an application would. scripts/check-package.sh compiles and runs it outside the checkout.
import Anthropic from "@anthropic-ai/sdk"
import { Effect } from "effect"
import { LanguageModel } from "effect/ai"
import { Locum, type LocumConfig } from "locum"
import { classify } from "locum/classify"
import { withFailover } from "locum/sdk"
import { startFake, Step } from "locum/testing"
import assert from "node:assert/strict"
import OpenAI from "openai"

const [primary, backup] = [await startFake(Step.fail("capacity")), await startFake("From the backup")]
const { model, ...main } = primary.entry()
const config: LocumConfig = {
  model: { ...main, default: model },
  fallback_providers: [backup.entry("anthropic_messages")]
}
const options = { config, onEvent: () => Effect.void }

const reply = LanguageModel.generateText({ prompt: "Hi" }).pipe(Effect.provide(Locum.layer(options)))
assert.equal((await Effect.runPromise(reply)).text, "From the backup")

const request = { model: "any", max_tokens: 50, messages: [{ role: "user" as const, content: "Hi" }] }
const completion = await withFailover(OpenAI, options).chat.completions.create(request)
assert.equal(completion.choices[0]?.message.content, "From the backup")
const message = await withFailover(Anthropic, options).messages.create(request)
assert.equal(message.content[0]?.type === "text" && message.content[0].text, "From the backup")

assert.equal(classify({ status: 402, body: "", now: 0 }).kind, "capacity")

// @ts-expect-error The declarations are real, not `any`.
void (() => Locum.layer({ config: { fallback: { mid_stream: "restart" } } }))

await Promise.all([primary.close(), backup.close()])
