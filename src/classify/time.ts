/** Reads durations and times as providers write them, in lower case. Every result is in seconds. */

const units = "milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|秒|分钟|小时|天"
const term = `(\\d{1,12}(?:\\.\\d{1,20})?) ?(${units})(?![a-z])`
const terms = new RegExp(term, "g")

/** The source of a pattern for `174ms`, `2m59.56s` or `1 hour and 5 minutes`. */
export const duration: string = `(?:${term}(?:,? (?:and )?)?){1,5}`

const unitSeconds: ReadonlyArray<readonly [RegExp, number]> = [
  [/^(?:ms|milli)/, 0.001],
  [/^[m分]/, 60],
  [/^[h小]/, 3600],
  [/^[d天]/, 86_400],
  [/^w/, 604_800]
]

export const durationSeconds = (text: string): number =>
  Array.from(text.matchAll(terms)).reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (unitSeconds.find(([name]) => name.test(unit))?.[1] ?? 1),
    0
  )

const moment = new RegExp(
  "^(?<date>\\d{4}-\\d\\d-\\d\\d)?(?:t|,? at |,? )?" +
    "(?:(?<hour>\\d\\d?)(?=:| ?[ap]m)(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d(?:\\.\\d{1,12})?))?)?(?: ?(?<half>[ap])m)?)?" +
    " ?\\(?(?<utc>z\\b|utc|gmt)?(?:(?<sign>[+-])(?<zoneHours>\\d\\d?):?(?<zoneMinutes>\\d\\d)?)?"
)

/**
 * The time from `now` to the date or time of day that `text` starts with. A date without a zone is read at
 * `assumedOffset` hours from UTC. A time of day without a date or a zone says too little.
 */
export const secondsUntil = (text: string, now: number, assumedOffset = 0): number | undefined => {
  const { date, hour, minute, second, half, utc, sign, zoneHours, zoneMinutes } = moment.exec(text)?.groups ?? {}
  const zoned = utc !== undefined || sign !== undefined
  if (date === undefined && (hour === undefined || !zoned)) return undefined

  const hours = half === undefined ? Number(hour ?? 0) : (Number(hour) % 12) + (half === "p" ? 12 : 0)
  const offset = zoned
    ? (sign === "-" ? -1 : 1) * (Number(zoneHours ?? 0) + Number(zoneMinutes ?? 0) / 60)
    : assumedOffset
  const sinceMidnight = (hours - offset) * 3600 + Number(minute ?? 0) * 60 + Number(second ?? 0)
  return date === undefined
    ? (((sinceMidnight - now / 1000) % 86_400) + 86_400) % 86_400
    : (Date.parse(date) - now) / 1000 + sinceMidnight
}

const wholeDuration = new RegExp(`^${duration}$`)

/** A header's or a field's value: seconds, epoch seconds or milliseconds, a duration, RFC 3339 or an HTTP date. */
export const waitSeconds = (value: string, now: number): number | undefined => {
  if (/^\d{1,16}(?:\.\d{1,20})?$/.test(value)) {
    const number = Number(value)
    return number < 1e9 ? number : ((number < 1e12 ? number * 1000 : number) - now) / 1000
  }
  if (wholeDuration.test(value)) return durationSeconds(value)
  return /^[a-z]{3,9}, .{10,30} gmt$/.test(value) ? (Date.parse(value) - now) / 1000 : secondsUntil(value, now)
}
