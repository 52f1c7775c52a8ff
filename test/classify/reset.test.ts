import { describe, expect, it } from "vitest"
import { errorBody, failureOf, now } from "./replies.ts"

const epoch = (seconds: number): number => now / 1000 + seconds

describe("the reset", () => {
  it.each<[Record<string, string>, number | undefined]>([
    [{ "Retry-After": "17" }, 17],
    [{ "retry-after": "Sun, 10 Mar 2030 12:01:00 GMT" }, 60],
    [{ "retry-after": "Sun, 10 Mar 2030 11:00:00 GMT" }, 0],
    [{ "retry-after": "2", "retry-after-ms": "1500" }, 1.5],
    [{ "retry-after": "-5" }, undefined],
    [{ "retry-after": "1e999" }, undefined],
    [{ expires: "Sun, 10 Mar 2030 12:01:00 GMT" }, undefined],
    [
      {
        "x-ratelimit-remaining-requests": "40",
        "x-ratelimit-reset-requests": "2m59.5s",
        "x-ratelimit-remaining-tokens": "0",
        "x-ratelimit-reset-tokens": "7.5s"
      },
      7.5
    ],
    [
      {
        "anthropic-ratelimit-input-tokens-remaining": "0",
        "anthropic-ratelimit-input-tokens-reset": "2030-03-10T12:00:42Z"
      },
      42
    ],
    [
      {
        "anthropic-ratelimit-unified-5h-status": "rejected",
        "anthropic-ratelimit-unified-5h-reset": `${epoch(600)}`,
        "anthropic-ratelimit-unified-7d-status": "allowed_warning",
        "anthropic-ratelimit-unified-7d-reset": `${epoch(90_000)}`,
        "anthropic-ratelimit-unified-overage-reset": `${epoch(900_000)}`
      },
      600
    ],
    [
      {
        "x-codex-primary-used-percent": "12",
        "x-codex-primary-reset-after-seconds": "9000",
        "x-codex-secondary-used-percent": "100",
        "x-codex-secondary-reset-after-seconds": "0",
        "x-codex-secondary-reset-at": `${epoch(500)}`
      },
      500
    ]
  ])("in the headers %j is %s", (headers, seconds) => {
    expect(failureOf(429, "", { headers }).resetSeconds).toBe(seconds)
  })

  it.each<[object, number]>([
    [{ resets_in_seconds: 30 }, 30],
    [{ resets_at: epoch(45) }, 45],
    [{ metadata: { headers: { "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": `${now + 9000}` } } }, 9],
    [{ details: [{ metadata: { quotaResetDelay: "1h2m3.5s" } }] }, 3723.5],
    [{ details: [{ metadata: { quotaResetTimeStamp: "2030-03-11T12:00:00Z" } }] }, 86_400],
    [{ estimated_time: 20.5 }, 20.5]
  ])("in the fields %j is %s", (fields, seconds) => {
    expect(failureOf(429, errorBody("No.", fields)).resetSeconds).toBe(seconds)
  })

  it.each([
    ["Try again in 250ms.", 0.25],
    ["Try again in 60 seconds. Try again in 60 seconds.", 60],
    ["Resets in 1 hour and 5 minutes", 3900],
    ["Resets in 2hr 10min.", 7800],
    ["Please wait 20 seconds first.", 20],
    ["请在 30 秒后重试", 30],
    ["You regain access on 2030-03-11 at 00:00 UTC.", 43_200],
    ["It resets at 2030-03-10T15:00:00Z (2056)", 10_800],
    ["It resets at 2030-03-10 21:00:00 +0800 CST.", 3600],
    ["Resets at 10:00 UTC", 79_200],
    ["resets 3pm (UTC)", 10_800],
    ["Your limit will reset at 2030-03-10 22:00:00", 7200],
    ["限额将在 2030-03-10 22:00:00 重置", 7200],
    ["2030-03-10 22:00:00 后可继续使用", 7200],
    ["resets 10pm (Asia/Seoul)", 3600],
    ["resets 9:30am (America/Argentina/Buenos_Aires)", 1800],
    // New York's clocks go back on 3 November.
    ["resets Nov 4 at 7am (America/New_York)", 239 * 86_400],
    ["Try again at March 11th, 2030 1:00 PM UTC.", 90_000],
    ["Retry after Sun, 10 Mar 2030 12:01:00 GMT", 60],
    ["It renews on 12 March.", 129_600],
    ["Resets at midnight UTC.", 43_200],
    [`Usage limit reached|${epoch(600)}`, 600],
    ["Every key is cooling down (90s)", 90],
    ["You are limited for the next 2 minutes.", 120],
    ["请等待30秒再试", 30],
    ["resets 10pm (Nowhere/Special)", undefined],
    ["You are limited to 60 seconds of audio; access may 3x.", undefined],
    ["Resets at 10:00", undefined],
    ["The 5 hour limit resets when the 7-day window ends; budget 1d.", undefined],
    ["If made in the last 5 minutes, wait a moment and try again.", undefined],
    ["Retired on 2030-04-01T00:00:00Z.", undefined]
  ])("in the words %j is %s", (message, seconds) => {
    expect(failureOf(429, errorBody(message)).resetSeconds).toBe(seconds)
  })

  it("is in the next year if a day with no year is long past", () => {
    const failure = failureOf(429, errorBody("Resets on Jan 1."), { now: Date.parse("2030-12-31T00:00:00Z") })
    expect(failure.resetSeconds).toBe(86_400)
  })

  it("is left out where waiting mends nothing", () => {
    expect(failureOf(400, errorBody("Unknown parameter x (reset after 30s)")).resetSeconds).toBeUndefined()
    expect(failureOf(500, "", { headers: { "x-ratelimit-reset-tokens": "7s" } }).resetSeconds).toBeUndefined()
  })

  it("makes a throttle a spent plan when the headers show a full window", () => {
    const kindWith = (name: string) =>
      failureOf(429, errorBody("Rate limited."), { headers: { [name]: "rejected" } }).kind
    expect(kindWith("anthropic-ratelimit-unified-status")).toBe("capacity")
    expect(kindWith("anthropic-ratelimit-unified-overage-status")).toBe("rate_limit")
  })
})
