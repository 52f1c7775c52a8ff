import { expect, it } from "vitest"
import { encodeBody } from "../../src/protocols/body.ts"

it.each([
  {},
  { absent: undefined, none: [], one: [1], two: [1, undefined], last: undefined },
  { messages: [{ text: "héllo 🙂" }, "日本語", [null]], 'a "key"': { nested: [1, 2] }, more: [true, false] }
])("writes the bytes that JSON.stringify would for %j", (body) => {
  expect(Buffer.from(encodeBody(body)).toString()).toBe(JSON.stringify(body))
})

it.each([16, 17, 32, 33])("writes a list of %i items whole", (length) => {
  const body = {
    before: 1,
    list: Array.from({ length }, (_, index) => (index % 16 ? { index } : undefined)),
    after: []
  }
  expect(Buffer.from(encodeBody(body)).toString()).toBe(JSON.stringify(body))
})

it("leaves an earlier body whole when later and larger ones are written", () => {
  const bodies = [10, 100_000, 10, 2_000_000, 10].map((count, index) => ({ list: [index, "語".repeat(count), "end"] }))
  const texts = bodies.map(encodeBody).map((bytes) => Buffer.from(bytes).toString())
  expect(texts.map((text, index) => text === JSON.stringify(bodies[index]))).not.toContain(false)
})
