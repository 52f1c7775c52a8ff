import type { Failure } from "../core/failure.ts"
import {
  all,
  any,
  code,
  type Condition,
  field,
  from,
  mentions,
  not,
  pageSays,
  says,
  status,
  statusBetween
} from "./conditions.ts"
import * as words from "./phrases.ts"

export interface Rule extends Pick<Failure, "kind" | "cause" | "scope" | "reasoningRejected"> {
  readonly why: string
  readonly when: Condition
  /** What to say in place of the reply's own words. */
  readonly message?: string
}

const limited = any(status(402, 429), words.aLimit)
const shortWait: Condition = ({ wait }) => wait !== undefined && wait <= 120
const longWait: Condition = ({ wait }) => wait !== undefined && wait > 60 * 60

const requestAboveLimit: Condition = ({ words }) => {
  const [, limit, requested] = /limit:? (\d{1,12}),(?: used:? \d{1,12},)? requested:? ~?(\d{1,12})/.exec(words) ?? []
  return Number(requested) > Number(limit)
}

// Numeric codes overlap between vendors, so they count only when the name or the envelope says whose they are.
const zai = (...codes: ReadonlyArray<number>): Condition => all(from("z[.-]?ai\\b|zhipu|glm|bigmodel"), code(...codes))
const minimax = (...codes: ReadonlyArray<number>): Condition =>
  all(any(from("minimax"), field(/^status_msg$/)), code(...codes))

/** Replies that the model's API never saw, and complaints about the request, whose quoted words may say anything. */
const decisive: ReadonlyArray<Rule> = [
  {
    why: "This redirect was not followed, so the path has moved",
    when: statusBetween(300, 399),
    kind: "not_found",
    message: "The endpoint answered with a redirect. Check the base URL."
  },
  {
    why: "A CDN stopped this client before anyone read the key",
    when: any(
      field(/^cf-mitigated$/),
      pageSays("just a moment|attention required|been blocked|enable javascript and cookies|security checkpoint"),
      all(status(403), says("^error code: 10\\d\\d"))
    ),
    kind: "transient",
    cause: "server",
    scope: "upstream",
    message: "A CDN in front of the provider blocked the request with a challenge page."
  },
  {
    why: "Signed or encrypted reasoning is valid only where it was made",
    when: all(not(status(401, 402, 403, 429)), words.replayedReasoning),
    kind: "bad_request",
    reasoningRejected: true
  },
  {
    why: "A rejected parameter can have any name, such as `max_tokens` or `daily_limit`",
    when: all(status(200, 400, 422, 500), words.badParameter, not(field(/^param$/, /^model$/))),
    kind: "bad_request"
  },
  {
    why: "Inside a stream, only the code says that the request was wrong",
    when: all(status(200), words.invalidInput, not(words.tooLong), not(words.noSuchModel)),
    kind: "bad_request"
  },
  {
    why: "llama.cpp sends the client's mistakes as 500",
    when: all(status(500), words.unreadableRequest),
    kind: "bad_request"
  },
  {
    why: "Moderation comes as 400, 403 or 500, and often says to retry",
    when: any(
      all(words.refusedContent, not(status(401, 429)), not(words.badCredential)),
      zai(1301),
      minimax(1026, 1027)
    ),
    kind: "content_policy"
  }
]

/** In order of trust: the window that is named, the provider's code, the length of the wait, the wording. */
const limits: ReadonlyArray<Rule> = [
  {
    why: "A limit of zero never clears, whatever its window",
    when: all(
      status(429),
      any(says("limit: 0(?![\\d.]\\d|\\d)", "limit 0,"), field(/^quota_?(?:limit_)?value$/, /^0$/))
    ),
    kind: "capacity"
  },
  {
    why: "A request above the whole allowance never fits, however long we wait",
    when: requestAboveLimit,
    kind: "context_overflow"
  },
  {
    why: "A window of hours or more is a quota, even if the stated wait is short",
    when: all(limited, words.longWindow),
    kind: "capacity"
  },
  {
    why: "A subscription's full window may show only in the headers",
    when: all(
      status(429),
      any(
        field(/^x-codex-(?:primary|secondary)-used-percent$/, /^100/),
        field(/-unified-(?!overage)(?:\w+-)?status$/, /^rejected$/)
      )
    ),
    kind: "capacity"
  },
  {
    why: "A short window is a throttle, however much it talks of quota and billing",
    when: all(limited, words.shortWindow),
    kind: "rate_limit"
  },
  {
    why: "DashScope words its token-rate throttle as a spent quota; only its free allowance is one",
    when: all(
      status(200, 429),
      not(says("free")),
      any(
        mentions("#token limit", "allocated quota exceeded"),
        all(from("alibaba|dashscope|bailian"), says("current quota"))
      )
    ),
    kind: "rate_limit"
  },
  {
    why: "An empty balance comes under any status",
    when: any(words.noMoney, all(words.buyCredits, not(words.throttled)), zai(1113), minimax(1008)),
    kind: "capacity"
  },
  {
    why: "Some plans send a passing throttle as 402",
    when: all(status(402), any(words.throttled, shortWait, all(words.aLimit, says("try again")))),
    kind: "rate_limit"
  },
  {
    why: "Fireworks words its throttle as a usage limit",
    when: all(says("too many requests"), says("usage limit~try again later"), not(longWait)),
    kind: "rate_limit"
  },
  {
    why: "A plan's allowance is used up",
    when: any(words.planSpent, zai(1304, 1308, 1309, 1310), minimax(2056)),
    kind: "capacity"
  },
  {
    why: "These vendors' throttle codes",
    when: any(zai(1302, 1303), minimax(1002, 1039, 1041, 2045)),
    kind: "rate_limit"
  },
  {
    why: "No throttle lasts over an hour",
    when: all(status(200, 403, 429), limited, longWait),
    kind: "capacity"
  },
  {
    why: "The capacity that ran out is the server's, not the account's",
    when: any(words.busyServer, status(529), zai(1312)),
    kind: "transient",
    cause: "overload"
  },
  {
    why: "A quota that is back within two minutes is a throttle",
    when: all(words.quotaSpent, shortWait),
    kind: "rate_limit"
  },
  {
    why: "A quota with no window is taken as spent, unless it is only the code or the advice on a throttle",
    when: any(
      status(402),
      all(words.quotaSpent, any(not(words.throttled), says("quota (exceeded|exhausted)", "current quota")))
    ),
    kind: "capacity"
  },
  {
    why: "Proxies pass throttles on under other statuses",
    when: all(words.throttled, not(status(401, 413))),
    kind: "rate_limit"
  },
  {
    why: "The account's own limit is no fault of the server's, nor of the key's",
    when: all(status(200, 403, 500), words.ownLimitReached, not(words.tooLong)),
    kind: "capacity"
  }
]

const faults: ReadonlyArray<Rule> = [
  {
    why: "An output cap or an attachment above its own limit is no overflow: a larger window would not help",
    when: all(status(200, 400, 422), words.onePartTooLarge),
    kind: "bad_request"
  },
  {
    why: "Overflow has no status of its own",
    when: any(words.tooLong, status(413), zai(1261)),
    kind: "context_overflow"
  },
  { why: "A region block comes as 400 or 403", when: words.regionBlocked, kind: "auth" },
  {
    why: "The key is good, but not for this model",
    when: any(
      all(words.modelDenied, not(status(404)), not(says("not exist"))),
      says("use case details"),
      zai(1220, 1311)
    ),
    kind: "auth",
    scope: "model"
  },
  {
    why: "Missing and retired models come as 400, 401 or 500 too",
    when: any(words.noSuchModel, zai(1211)),
    kind: "not_found"
  },
  {
    why: "Google, xAI and MiniMax send a bad key as 400 or 200",
    when: any(words.badCredential, minimax(1004, 2049)),
    kind: "auth"
  },
  {
    why: "A gateway's own failure, sent as 403",
    when: all(status(403), words.serverFault),
    kind: "transient",
    cause: "server",
    scope: "upstream"
  },
  {
    why: "An outage can be sent as 400",
    when: all(status(400), words.serverFault),
    kind: "transient",
    cause: "server"
  },
  {
    why: "On a 5xx, an unavailable model is an outage",
    when: all(status(200, 400, 422), words.modelUnavailable),
    kind: "not_found"
  }
]

const serverSide = any(status(200), statusBetween(500, 999))

/** What the status means when nothing above contradicts it. Inside a stream, a code stands in for the status. */
const statuses: ReadonlyArray<Rule> = [
  { why: "Too many requests", when: status(429), kind: "rate_limit" },
  {
    why: "A proxy or a web server refused, not the API",
    when: any(status(407), all(status(403), field(/^page$/, /^/))),
    kind: "auth",
    scope: "upstream"
  },
  {
    why: "Not permitted",
    when: any(status(401, 403, 451), all(status(200), says("permission|access denied|forbidden"))),
    kind: "auth"
  },
  { why: "No such path", when: any(status(404, 405, 410), all(status(200), says("not found"))), kind: "not_found" },
  {
    why: "Out of time",
    when: any(status(408, 504, 522, 524), all(serverSide, words.timedOut)),
    kind: "transient",
    cause: "timeout"
  },
  {
    why: "A gateway lost its upstream",
    when: all(serverSide, words.brokenConnection),
    kind: "transient",
    cause: "connection"
  },
  {
    why: "A conflict, a failed dependency or a cancellation may pass",
    when: status(409, 424, 425, 498, 499),
    kind: "transient",
    cause: "server"
  },
  {
    why: "Any other client error",
    when: any(
      statusBetween(400, 499),
      all(status(200), says("invalid (request|param|argument|prompt)|validation|bad request"))
    ),
    kind: "bad_request"
  },
  {
    why: "A success that holds no error is no answer either",
    when: all(
      status(200),
      any(field(/^page$/, /^/), not(any(says("error|exception|fail"), field(/^(?:error|code|message|status_msg)$/))))
    ),
    kind: "transient",
    cause: "invalid_reply"
  }
]

/** The first rule that holds decides. */
export const rules: ReadonlyArray<Rule> = [...decisive, ...limits, ...faults, ...statuses]

export const otherwise: Rule = {
  why: "A fault on the server's side",
  when: () => true,
  kind: "transient",
  cause: "server"
}
