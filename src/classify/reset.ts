import { duration, durationSeconds, secondsUntil, waitSeconds } from "./time.ts"

type Fields = ReadonlyMap<string, string>

/** Headers and body fields that state the wait outright, the most direct first. */
const waitFields = [
  "retry-after",
  "resets_in_seconds",
  "retrydelay",
  "quotaresetdelay",
  "reset_seconds",
  "retry_after",
  "retry_after_seconds",
  "retryafter",
  "x-ratelimit-user-retry-after",
  "estimated_time",
  "resets_at",
  "reset_at",
  "quotaresettimestamp"
]

// A duration or a date counts only after words that promise a return: alone it is a window's length or a retirement.
const relative = new RegExp(
  `(?:(?:again|retry|retrying|resets?|refreshe[sd]|available|back) (?:in|after)|retry[-_]after|wait(?: for)?|等待|` +
    `(?:cooling down|cooldown|limited|blocked)(?: for(?: the next| another)?)?)[:=]? ?\\(?` +
    `(?:about |approximately |at least |~)?(${duration})|(?<![\\d.])(${duration})之?后`
)
const absolute =
  /(?:(?:resets?|renews?|refreshe[sd]|access|again|retry)(?: at| on| after)?:?|until|将[在于]) ?(?=\w)|(?=\d{4}-[\d :-]{11,16}后)/g

/** Z.AI writes Beijing time with no zone, in either language and through any relay. */
const beijingTime = /limit will reset at|重置|后可/

const inWords = (text: string, now: number): number | undefined => {
  const wait = relative.exec(text)
  if (wait !== null) return durationSeconds(wait[0])
  const [, epoch] = /limit reached\|(\d{10})\b/.exec(text) ?? []
  if (epoch !== undefined) return waitSeconds(epoch, now)
  const offset = beijingTime.test(text) ? 8 : 0
  return firstStated(
    Array.from(text.matchAll(absolute), (lead) => secondsUntil(text.slice(lead.index + lead[0].length), now, offset))
  )
}

/** The first real number. A time that has passed is a wait of nothing. */
const firstStated = (waits: ReadonlyArray<number | undefined>): number | undefined => {
  const wait = waits.find(Number.isFinite)
  return wait === undefined ? undefined : Math.max(0, Math.round(wait * 1000) / 1000)
}

/** The wait that a reply asks for, in a header, a field or its words. */
export const statedWait = (fields: Fields, text: string, now: number): number | undefined =>
  firstStated([
    waitSeconds(`${fields.get("retry-after-ms") ?? fields.get("x-ms-retry-after-ms")}ms`, now),
    ...waitFields.map((name) => waitSeconds(fields.get(name) ?? "", now)),
    inWords(text, now)
  ])

/** Anthropic marks extra usage `rejected` whenever it is switched off, so `overage` is no window. */
const bucketReset =
  /^((?:x-|anthropic-)?(?:rate-?limit|codex)-(?:(?!overage)\w+-){0,4}?)reset(?:-after-seconds|-at)?(-.*)?$/

/**
 * When the last of the empty rate-limit buckets refills. These headers come with every reply, so a bucket that the
 * headers show to have room says nothing about this failure.
 */
export const bucketWait = (fields: Fields, now: number): number | undefined => {
  const waits = new Map<string, number>()
  for (const [name, value] of fields) {
    const [, prefix, suffix = ""] = bucketReset.exec(name) ?? []
    if (prefix === undefined) continue
    const sibling = (measure: string): string | undefined => fields.get(prefix + measure + suffix)
    const hasRoom =
      Number(sibling("remaining")) > 0 ||
      Number(sibling("used-percent")) < 100 ||
      Number(sibling("utilization")) < 1 ||
      sibling("status")?.startsWith("allowed")
    const wait = hasRoom || value === "0" ? undefined : firstStated([waitSeconds(value, now)])
    // Codex gives each window twice, and its count of seconds does not depend on our clock.
    if (wait !== undefined && !(name.endsWith("-at") && waits.has(prefix))) waits.set(prefix + suffix, wait)
  }
  return waits.size === 0 ? undefined : Math.max(...waits.values())
}
