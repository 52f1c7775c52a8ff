import { expect, it } from "@effect/vitest"
import type { Media } from "../../src/core/request.ts"
import { estimateTokens, unfitReason } from "../../src/protocols/fitness.ts"
import { familyTraits } from "../../src/providers/families.ts"
import { assistant, call, hello, image, result, thought, user, weather } from "./wire.ts"

const sending = (media: Partial<Media>) => ({ messages: [user({ ...image, ...media })] })

it("skips a route that is known to lack vision or tools, and no other", () => {
  const request = { messages: [user("Hi"), assistant(call("a")), result("a", image)], tools: [weather] }
  expect(unfitReason(request, { vision: false }, "chat_completions")).toMatch(/images/)
  expect(unfitReason(request, { tools: false }, "chat_completions")).toMatch(/tools/)
  expect(unfitReason(request, {}, "chat_completions")).toBeUndefined()
  expect(unfitReason(hello, { vision: false, tools: false }, "chat_completions")).toBeUndefined()
})

it("skips a protocol that cannot carry a file", () => {
  const linked = sending({ mediaType: "image/*", data: new URL("https://host.test/a.png") })
  expect(unfitReason(linked, {}, "bedrock_converse")).toMatch(/by URL/)
  expect(unfitReason(linked, {}, "anthropic_messages")).toBeUndefined()
  const video = sending({ mediaType: "video/mp4", data: "AAAA" })
  expect(unfitReason(video, {}, "anthropic_messages")).toMatch(/video\/mp4/)
  expect(unfitReason(video, {}, "gemini_native")).toBeUndefined()
  expect(
    unfitReason(sending({ mediaType: "text/csv", data: "AAAA" }), { vision: false }, "bedrock_converse")
  ).toBeUndefined()
})

it("skips for room only when the text surely cannot fit", () => {
  const ofLength = (length: number) => ({ messages: [user("x".repeat(length))] })
  const traits = { context_length: 1000 }
  expect(estimateTokens(ofLength(5000))).toBeGreaterThan(1000)
  expect(unfitReason(ofLength(5000), traits, "chat_completions")).toBeUndefined()
  expect(unfitReason(ofLength(8000), traits, "chat_completions")).toMatch(/about 2004 tokens.*1000/)
  const bulky = "A".repeat(1_000_000)
  const unsent = { messages: [user({ ...image, data: bulky }), assistant(thought(bulky), "So")] }
  expect(unfitReason(unsent, traits, "chat_completions")).toBeUndefined()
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
