import * as Arbitrary from "effect/Arbitrary"
import * as Schema from "effect/Schema"
import { type Kind, kinds } from "../core/failure.ts"
import type { Protocol } from "./call.ts"
import { protocols } from "./protocols.ts"
import { Step } from "./step.ts"

const oneOf = <A>(
  head: Arbitrary.Arbitrary<A>,
  ...rest: ReadonlyArray<Arbitrary.Arbitrary<A>>
): Arbitrary.Arbitrary<A> => Arbitrary.flatMap(between(0, rest.length), (index) => rest[index - 1] ?? head)

const between = (minimum: number, maximum: number): Arbitrary.Arbitrary<number> =>
  Arbitrary.schema(Schema.Int.check(Schema.isBetween({ minimum, maximum })))

const literal = <const A extends string>(values: ReadonlyArray<A>): Arbitrary.Arbitrary<A> =>
  Arbitrary.schema(Schema.Literals(values))

const maybe = <A>(value: Arbitrary.Arbitrary<A>): Arbitrary.Arbitrary<A | undefined> =>
  oneOf<A | undefined>(Arbitrary.Constant(undefined), value)

// Never blank, and with the pieces that trip parsers: quotes, line breaks, SSE's own words, wide characters.
const pieces = ["Hello", " world", ".\n\n", '"quoted"', "data: [DONE]", "\\n", "naïve", "你好", "🙂"]

const chunks = (): Arbitrary.Arbitrary<Array<string>> =>
  Arbitrary.array(literal(pieces), { minLength: 1, maxLength: 6 })

export interface FaultOptions {
  /** Default: all. Empty and cut replies are `transient`. */
  readonly kinds?: ReadonlyArray<Kind> | undefined
  /** Default true: some faults come after text has been streamed. */
  readonly midStream?: boolean | undefined
}

/** One of the five HTTP protocols. */
export const arbitraryProtocol = (): Arbitrary.Arbitrary<Protocol> => literal(protocols)

/** A whole answer in text, with reasoning or without. */
export const arbitraryAnswer = (): Arbitrary.Arbitrary<Step> =>
  Arbitrary.map(Arbitrary.all({ text: chunks(), reasoning: maybe(chunks()) }), Step.answer)

/** A step that gives no answer. None stalls or is slow, so a property needs no timeout. */
export const arbitraryFault = (options: FaultOptions = {}): Arbitrary.Arbitrary<Step> => {
  const { kinds: allowed = kinds, midStream = true } = options
  const after = midStream ? maybe(Arbitrary.all({ text: chunks() })) : Arbitrary.Constant(undefined)
  const fields = {
    kind: literal(allowed),
    retryAfter: maybe(between(1, 3600)),
    echoKey: Arbitrary.schema(Schema.Boolean)
  }
  // Only a throttle or a spent quota says when it ends.
  const fault = Arbitrary.map(Arbitrary.all(fields), (drawn) =>
    drawn.kind === "rate_limit" || drawn.kind === "capacity" ? drawn : { ...drawn, retryAfter: undefined }
  )
  const invalidReplies = [
    Arbitrary.map(Arbitrary.all({ after, by: literal(["close", "reset"]) }), Step.cut),
    Arbitrary.Constant(Step.empty())
  ]
  return oneOf(
    Arbitrary.map(fault, (drawn) => Step.fail(drawn.kind, drawn)),
    Arbitrary.map(Arbitrary.all([fault, after]), ([drawn, after]) => Step.failInReply(drawn.kind, { ...drawn, after })),
    ...(allowed.includes("transient") ? invalidReplies : [])
  )
}

/** One to five answers and faults. */
export const arbitraryScript = (options?: FaultOptions): Arbitrary.Arbitrary<ReadonlyArray<Step>> =>
  Arbitrary.array(oneOf(arbitraryAnswer(), arbitraryFault(options)), { minLength: 1, maxLength: 5 })
