import { expect, it } from "vitest"
import type { JsonObject } from "../../src/core/json.ts"
import { exactText, keepDigits, parseMarked, writeMarked } from "../../src/core/long-integers.ts"
import { argumentsOf } from "../../src/core/tool-arguments.ts"
import { stringify } from "../../src/protocols/json.ts"

it.each([
  '{"ids":[1234567890123456789,1234567890123456790,-9007199254740993]}',
  String.raw`{"1234567890123456789":"a \"1234567890123456789\" \\","id":12345678901234567890123456789}`,
  '{"small":1,"fraction":-0.12345678901234567890E-5,"large":1e+300,"__proto__":{"id":9007199254740993}}'
])("carries %s through parsing and writing unchanged", (json) => {
  expect(writeMarked(parseMarked(json))).toBe(json)
  expect(exactText(keepDigits(JSON.parse(json), json))).toBe(json)
})

it("leaves a long exponent as it is", () => {
  expect(parseMarked("[1e-1234567890123456]")).toEqual([0])
})

it("tells apart objects that round alike, and has nothing to say of one that was not rounded", () => {
  const json = '\uFEFF [ {"id": 1234567890123456789}, {"id": 1234567890123456790}, {"id": 9007199254740991} ]'
  const calls: ReadonlyArray<JsonObject> = keepDigits(JSON.parse(json.trim()), json)
  expect(calls.map(exactText)).toEqual(['{"id":1234567890123456789}', '{"id":1234567890123456790}', undefined])
  expect(calls).toStrictEqual(JSON.parse(json.trim()))
})

it("mends half a surrogate pair beside a long integer, as it does elsewhere", () => {
  const exact = String.raw`{"text":"\ud83d","id":1234567890123456789}`
  const call = { type: "tool-call", id: "1", name: "find", input: JSON.parse(exact), exact } as const
  expect(argumentsOf(call, stringify)).toBe('{"text":"\ufffd","id":1234567890123456789}')
})
