import * as Schema from "effect/Schema"
import { kinds } from "../core/failure.ts"

/** Something to skip until a given time: a credential, a credential for one model, or an endpoint for one model. */
export const Bench = Schema.Struct({
  key: Schema.String,
  provider: Schema.String,
  endpoint: Schema.String,
  model: Schema.optional(Schema.String),
  /** Where the credential came from; never the secret. */
  credential: Schema.optional(Schema.String),
  kind: Schema.Literals(kinds),
  cause: Schema.optional(Schema.Literals(["server", "overload", "connection", "timeout", "invalid_reply"])),
  message: Schema.String,
  /** Times are in epoch milliseconds. */
  failedAt: Schema.Finite,
  until: Schema.Finite,
  /** The provider named `until`; otherwise it is a guess from the schedule. */
  stated: Schema.Boolean,
  /** The end of a stated reset that this guess outlasts. */
  statedUntil: Schema.optional(Schema.Finite),
  /** How many steps of the schedule have been taken. */
  strikes: Schema.Int,
  /** The call that is finding out whether the trouble is over. */
  trial: Schema.optional(Schema.Struct({ id: Schema.String, at: Schema.Finite }))
})

export type Bench = typeof Bench.Type

/** What a bench is about. */
export type Subject = Pick<Bench, "key" | "provider" | "endpoint" | "model" | "credential">

export type Benches = ReadonlyMap<string, Bench>

/** A trial holds others off for this long, so a process that dies during one delays recovery no longer. */
export const TRIAL_MILLIS = 60_000

export const isActive = (bench: Bench, now: number): boolean => now < bench.until

/** Until when the provider itself asked to be left alone; 0 if it did not. */
export const statedEnd = (bench: Bench): number => (bench.stated ? bench.until : (bench.statedUntil ?? 0))

/** Its time is up, and another call is trying it. */
export const isOnTrial = (bench: Bench, now: number): boolean =>
  bench.trial !== undefined && bench.trial.at >= bench.until && now < bench.trial.at + TRIAL_MILLIS

/** When a call last failed on it or began a trial. */
export const lastTriedAt = (bench: Bench): number => Math.max(bench.failedAt, bench.trial?.at ?? 0)

const Document = Schema.fromJsonString(Schema.Struct({ version: Schema.Literal(1), benches: Schema.Array(Bench) }))

export const encodeBenches = (benches: Benches): string =>
  JSON.stringify({ version: 1, benches: [...benches.values()] } satisfies typeof Document.Type)

/** Damaged health is not worth an error: it is forgotten, and learnt again. */
export const decodeBenches = (text: string | null | undefined): Benches => {
  if (!text) return new Map()
  const document = Schema.decodeUnknownOption(Document)(text)
  return new Map(document._tag === "Some" ? document.value.benches.map((bench) => [bench.key, bench]) : [])
}
