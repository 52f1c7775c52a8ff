import * as Predicate from "effect/Predicate"
import { type Effort, efforts } from "../../core/effort.ts"
import { isObject, type Json, type JsonObject } from "../../core/json.ts"
import { INVALID, type Problem } from "../problem.ts"

/** Thrown by the decoders, which walk whole conversations and so are plain functions rather than Schemas. */
export class InvalidRequest extends Error {
  readonly field: string
  readonly answer: Pick<Problem, "status" | "code">

  constructor(field: string, complaint: string, answer: InvalidRequest["answer"] = INVALID) {
    super(`${field} ${complaint}`)
    this.field = field
    this.answer = answer
  }
}

/** Checks one field of a request. `path` names it in the error. */
export type Read<A> = (value: Json | undefined, path: string) => A

const reader =
  <A extends Json>(expected: string, is: (value: Json | undefined) => value is A): Read<A> =>
  (value, path) => {
    if (is(value)) return value
    throw new InvalidRequest(path, value === undefined ? "is required." : `must be ${expected}.`)
  }

export const string: Read<string> = reader("a string", Predicate.isString)
export const number: Read<number> = reader("a number", (value): value is number => Number.isFinite(value))
export const boolean: Read<boolean> = reader("true or false", Predicate.isBoolean)
export const object: Read<JsonObject> = reader("an object", isObject)
export const array: Read<ReadonlyArray<Json>> = reader("an array", (value) => Array.isArray(value))
export const count: Read<number> = reader(
  "a whole number above zero",
  (value): value is number => Predicate.isNumber(value) && Number.isInteger(value) && value > 0
)

export const oneOf = <const A extends string>(choices: ReadonlyArray<A>): Read<A> =>
  reader(`one of ${choices.join(", ")}`, (value): value is A => choices.some((choice) => choice === value))

export const effort: Read<Effort> = oneOf(efforts)

/** Null counts as absent, as it does at the vendors. */
export const optional = <A>(read: Read<A>, value: Json | undefined, path: string): A | undefined =>
  value === undefined || value === null ? undefined : read(value, path)

export const strings: Read<ReadonlyArray<string>> = (value, path) =>
  array(value, path).map((item, index) => string(item, `${path}[${index}]`))

/** Reads an array of objects. */
export const each = <A>(value: Json | undefined, path: string, read: (item: JsonObject, path: string) => A): Array<A> =>
  array(value, path).map((item, index) => {
    const itemPath = `${path}[${index}]`
    return read(object(item, itemPath), itemPath)
  })

export const nonEmpty = <A>(items: Array<A>, path: string): Array<A> => {
  if (items.length === 0) throw new InvalidRequest(path, "must not be empty.")
  return items
}

/** Refuses a field that the gateway cannot honour. */
export const refuse = (asked: unknown, path: string, advice: string): void => {
  if (asked) throw new InvalidRequest(path, `is not supported: ${advice}.`)
}
