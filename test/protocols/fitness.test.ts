import { expect, it } from "@effect/vitest"
import type { Media } from "../../src/core/request.ts"
import { estimateTokens, unfitness } from "../../src/protocols/fitness.ts"
import { familyTraits } from "../../src/providers/families.ts"
import { assistant, call, hello, image, result, thought, user, weather } from "./wire.ts"

const sending = (media: Partial<Media>) => ({ messages: [user({ ...image, ...media })] })

it("skips a route that is known to lack vision or tools, and no other", () => {
  const request = { messages: [user("Hi"), assistant(call("a")), result("a", image)], tools: [weather] }
  expect(unfitness(request, { vision: false }, "chat_completions")?.message).toMatch(/images/)
  expect(unfitness(request, { tools: false }, "chat_completions")?.message).toMatch(/tools/)
  expect(unfitness(request, {}, "chat_completions")).toBeUndefined()
  expect(unfitness(hello, { vision: false, tools: false }, "chat_completions")).toBeUndefined()
})

it("skips a protocol that cannot carry a file", () => {
  const linked = sending({ mediaType: "image/*", data: new URL("https://host.test/a.png") })
  expect(unfitness(linked, {}, "bedrock_converse")?.message).toMatch(/by URL/)
  expect(unfitness(linked, {}, "anthropic_messages")).toBeUndefined()
  const video = sending({ mediaType: "video/mp4", data: "AAAA" })
  expect(unfitness(video, {}, "anthropic_messages")?.message).toMatch(/video\/mp4/)
  expect(unfitness(video, {}, "gemini_native")).toBeUndefined()
  expect(
    unfitness(sending({ mediaType: "text/csv", data: "AAAA" }), { vision: false }, "bedrock_converse")
  ).toBeUndefined()
})

it("skips for room only when the text surely cannot fit", () => {
  const ofLength = (length: number) => ({ messages: [user("x".repeat(length))] })
  const traits = { context_length: 1000 }
  expect(estimateTokens(ofLength(5000))).toBeGreaterThan(1000)
  expect(unfitness(ofLength(5000), traits, "chat_completions")).toBeUndefined()
  expect(unfitness(ofLength(8000), traits, "chat_completions")?.message).toMatch(/about 2004 tokens.*1000/)
  expect(unfitness(ofLength(8000), traits, "chat_completions")?.kind).toBe("context_overflow")
  const bulky = "A".repeat(1_000_000)
  const unsent = { messages: [user({ ...image, data: bulky }), assistant(thought(bulky), "So")] }
  expect(unfitness(unsent, traits, "chat_completions")).toBeUndefined()
})

it.each([
  "anthropic/claude-sonnet-4.5",
  "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
  "arn:aws:bedrock:us-east-1:1:inference-profile/us-gov.anthropic.claude-sonnet-4-5-20250929-v1:0",
  "Claude-Sonnet-4-5@20250929"
])("knows the family of %s", (model) => {
  expect(familyTraits(model, "anthropic_messages")).toEqual(familyTraits("claude-sonnet-4-5", "anthropic_messages"))
  expect(familyTraits(model, "anthropic_messages")).toMatchObject({
    context_length: 200_000,
    max_output_tokens: 64_000
  })
})

it("claims nothing of a model that it does not know", () => {
  for (const model of ["my-gpt-5-distil", "tiny", "o1x", ""])
    expect(familyTraits(model, "chat_completions")).toEqual({})
})
