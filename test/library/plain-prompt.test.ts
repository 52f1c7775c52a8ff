import { expect, it } from "@effect/vitest"
import * as Prompt from "effect/ai/Prompt"
import * as Schema from "effect/Schema"
import { plainPrompt } from "../../src/library/plain-prompt.ts"

const Plain = Schema.Struct({ role: Schema.Literals(["system", "user", "assistant"]), content: Schema.String })

it.prop(
  "gives plain messages the very prompt that Effect would",
  [Schema.Array(Plain)],
  ([messages]) => {
    const prompt = plainPrompt(messages)
    expect(Prompt.isPrompt(prompt) && prompt.content).toStrictEqual(Prompt.make(messages).content)
  },
  { arbitrary: { seed: 1 } }
)

it("leaves anything else to Effect, mistakes included", () => {
  const others = [
    null,
    { role: "tool", content: "x" },
    { role: "user", content: [] },
    { role: "user", content: "", options: {} }
  ]
  for (const other of others) {
    const messages = [{ role: "user", content: "Hi" }, other] as Array<Prompt.MessageEncoded>
    expect(plainPrompt(messages)).toBe(messages)
  }
})
