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

const months = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
const moment = new RegExp(
  "^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?" +
    `(?:(?<date>\\d{4}-\\d\\d-\\d\\d)|(?<named>(?:\\d\\d? (?:${months})[a-z]{0,6}|(?:${months})[a-z]{0,6}\\.? \\d\\d?)` +
    "(?:st|nd|rd|th)?)\\b(?:,? (?<year>\\d{4}))?)?(?:t|,? at |,? )?" +
    "(?:(?<hour>\\d\\d?)(?=:| ?[ap]m)(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d(?:\\.\\d{1,12})?))?)?(?: ?(?<half>[ap])m)?" +
    "|(?<midnight>midnight))?" +
    " ?\\(?(?:(?<place>[a-z]{4,10}(?:/[a-z_-]{2,30}){1,2})|(?<utc>z\\b|utc|gmt)?" +
    "(?:(?<sign>[+-])(?<zoneHours>\\d\\d?):?(?<zoneMinutes>\\d\\d)?)?)"
)

const halfYear = 183 * 86_400_000

/** The UTC midnight of `april 10th` or `10 apr`. With no year, a day long past means next year's. */
const namedDay = (named: string, year: string | undefined, now: number): number => {
  const month = months.split("|").findIndex((name) => named.includes(name))
  const inYear = (number: number) => Date.UTC(number, month, Number(named.replace(/\D/g, "")))
  if (year !== undefined) return inYear(Number(year))
  const thisYear = new Date(now).getUTCFullYear()
  return inYear(inYear(thisYear) < now - halfYear ? thisYear + 1 : thisYear)
}

const offsetHours = (sign: string | undefined, hours = "0", minutes = "0"): number =>
  (sign === "-" ? -1 : 1) * (Number(hours) + Number(minutes) / 60)

/** How far a zone such as `asia/seoul` is from UTC at that time. Not a number if there is no such zone. */
const offsetIn = (timeZone: string, time: number): number => {
  try {
    const written = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }).format(time)
    const [, sign, hours, minutes] = /([+-])(\d\d):(\d\d)/.exec(written) ?? []
    return offsetHours(sign, hours, minutes)
  } catch {
    return NaN
  }
}

/**
 * The time from `now` to the date or time of day that `text` starts with. A date without a zone is read at
 * `assumedOffset` hours from UTC. A time of day without a date or a zone says too little.
 */
export const secondsUntil = (text: string, now: number, assumedOffset = 0): number | undefined => {
  const { date, named, year, hour, minute, second, half, midnight, place, utc, sign, zoneHours, zoneMinutes } =
    moment.exec(text)?.groups ?? {}
  const day = named !== undefined ? namedDay(named, year, now) : date === undefined ? undefined : Date.parse(date)
  const zoned = (place ?? utc ?? sign) !== undefined
  if (day === undefined && ((hour ?? midnight) === undefined || !zoned)) return undefined

  const hours = half === undefined ? Number(hour ?? 0) : (Number(hour) % 12) + (half === "p" ? 12 : 0)
  const waitAt = (offset: number): number => {
    const sinceMidnight = (hours - offset) * 3600 + Number(minute ?? 0) * 60 + Number(second ?? 0)
    return day === undefined
      ? (((sinceMidnight - now / 1000) % 86_400) + 86_400) % 86_400
      : (day - now) / 1000 + sinceMidnight
  }
  if (place === undefined) return waitAt(zoned ? offsetHours(sign, zoneHours, zoneMinutes) : assumedOffset)
  // The clocks may change before then.
  return waitAt(offsetIn(place, now + waitAt(offsetIn(place, now)) * 1000))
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
