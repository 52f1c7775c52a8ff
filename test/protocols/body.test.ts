import { expect, it } from "vitest"
import { encodeBody } from "../../src/protocols/json.ts"

it.each([
  {},
  { absent: undefined, none: [], one: [1], two: [1, undefined], last: undefined },
  { messages: [{ text: "héllo 🙂" }, "日本語", [null]], 'a "key"': { nested: [1, 2] }, more: [true, false] }
])("writes the bytes that JSON.stringify would for %j", (body) => {
  expect(Buffer.from(encodeBody(body)).toString()).toBe(JSON.stringify(body))
})
