/** The small language that the rules are written in. */
import type { Evidence } from "./evidence.ts"

export type Condition = (evidence: Evidence) => boolean

/**
 * Phrases are regular expressions in which a space also matches no space, so that `rate limit` finds `rate_limit`,
 * `rate-limit` and `RateLimitError`, and `~` stands for up to 80 characters of the same line. Nothing in a phrase may
 * repeat without a bound, which keeps matching linear.
 */
const phrasesIn =
  (read: (evidence: Evidence) => string) =>
  (...phrases: ReadonlyArray<string>): Condition => {
    const pattern = new RegExp(phrases.join("|").replaceAll(" ", " ?").replaceAll("~", ".{0,80}"), "m")
    return (evidence) => pattern.test(read(evidence))
  }

type Phrases = (...phrases: ReadonlyArray<string>) => Condition

/** In the provider's own words. */
export const says: Phrases = phrasesIn(({ words }) => words)

/** Anywhere in the messages and codes, quotations and links included. */
export const mentions: Phrases = phrasesIn(({ text }) => text)

export const pageSays: Phrases = phrasesIn(({ fields }) => fields.get("page") ?? "")

export const from: Phrases = phrasesIn(({ provider }) => provider)

export const status =
  (...statuses: ReadonlyArray<number>): Condition =>
  (evidence) =>
    statuses.includes(evidence.status)

export const statusBetween =
  (lowest: number, highest: number): Condition =>
  (evidence) =>
    evidence.status >= lowest && evidence.status <= highest

export const field =
  (name: RegExp, value = /./): Condition =>
  ({ fields }) =>
    Array.from(fields).some((entry) => name.test(entry[0]) && value.test(entry[1]))

export const code =
  (...numbers: ReadonlyArray<number>): Condition =>
  ({ codes, words }) =>
    numbers.some((number) => codes.includes(String(number)) || words.includes(`(${number})`))

export const all =
  (...conditions: ReadonlyArray<Condition>): Condition =>
  (evidence) =>
    conditions.every((holds) => holds(evidence))

export const any =
  (...conditions: ReadonlyArray<Condition>): Condition =>
  (evidence) =>
    conditions.some((holds) => holds(evidence))

export const not =
  (holds: Condition): Condition =>
  (evidence) =>
    !holds(evidence)
