import { expect, it } from "@effect/vitest"
import type { Media } from "../../src/core/request.ts"
import { estimateTokens, unfitness } from "../../src/protocols/fitness.ts"
import { familyTraits } from "../../src/providers/families.ts"
import { assistant, call, hello, image, pixel, result, thought, user, weather } from "./wire.ts"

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

it("skips Claude for an image over its limits, which are lower on Bedrock", () => {
  const problem = (bytes: Buffer, mode: "anthropic_messages" | "bedrock_converse" = "anthropic_messages") =>
    unfitness(sending({ data: bytes.toString("base64") }), familyTraits("claude-sonnet-5", mode), mode)?.message
  const png = (height: number, size = 24) => {
    const bytes = Buffer.alloc(size)
    bytes.write(pixel.slice(0, 32), "base64")
    bytes.writeUInt32BE(height, 20)
    return bytes
  }
  const jpeg = (width: number) => Buffer.from(`ffd8ffe10004abcdffc40002ffc2000b080001${width.toString(16)}01`, "hex")

  expect(problem(png(1, 3.75 * 2 ** 20), "bedrock_converse")).toBeUndefined()
  expect(problem(png(1, 4 * 2 ** 20), "bedrock_converse")).toMatch(/over 3.75 MiB/)
  expect(problem(png(1, 4 * 2 ** 20))).toBeUndefined()
  expect(problem(png(1, 8 * 2 ** 20))).toMatch(/over 7.5 MiB/)
  for (const picture of [png, jpeg]) {
    expect(problem(picture(8000))).toBeUndefined()
    expect(problem(picture(8001))).toMatch(/over 8000 pixels/)
    for (let end = 0; end < 20; end++) expect(problem(picture(8001).subarray(0, end))).toBeUndefined()
  }

  const among = (count: number) => {
    const messages = [user(...Array(count - 1).fill(image), { ...image, data: png(2001).toString("base64") })]
    return unfitness({ messages }, familyTraits("claude-sonnet-5", "anthropic_messages"), "anthropic_messages")?.message
  }
  expect(among(20)).toBeUndefined()
  expect(among(21)).toMatch(/over 2000 pixels/)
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
