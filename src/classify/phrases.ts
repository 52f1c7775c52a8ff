/** How providers word each fault. Which fault wins when a reply has the words of several is up to rules.ts. */
import { all, any, type Condition, field, mentions, not, says } from "./conditions.ts"

export const replayedReasoning: Condition = mentions(
  "(thinking|thought|reasoning)~signature",
  "signature~(thinking|thought|reasoning)",
  "thinking~blocks?~(modified|different conversation)",
  "(expected|start with) .?thinking",
  "encrypted content",
  "required .?reasoning.? item",
  "type .?reasoning.? was provided without",
  "item with id .?rs ",
  "support the reasoning content",
  // OpenAI gives summaries only to verified organisations.
  "generate reasoning summar"
)

export const badParameter: Condition = says(
  "(unsupported|unknown|unrecogni[sz]ed|unexpected) (request |keyword )?(param|argument|field|name|value|propert)",
  "extra (inputs|fields) (are )?not permitted",
  "invalid (json )?schema",
  "tool use failed"
)

/** The codes with which OpenAI's validation fails a stream, where there is no status to say so. */
export const invalidInput: Condition = says(
  "^invalid (value|type|(base64 )?image)|^(missing required|unsupported image|data residency)",
  "^(string|array|integer|decimal) (above|below)|^empty (array|string|image)",
  "^image (too|parse|file)|^failed to download"
)

export const unreadableRequest: Condition = says(
  "(image|audio) input is not supported",
  "json\\.exception",
  "failed to parse (messages|tools|tool call arguments|grammar)",
  "requires\\s{1,3}jinja",
  "jinja exception",
  "roles must alternate",
  "prefill is incompatible"
)

export const refusedContent: Condition = says(
  "content (management |filtering |safety |moderation )?(polic|filter)",
  "(usage|safety|cyber|bio) polic|policy violation",
  "(content|prompt|output) (was )?blocked|blocked~(safety|guardrail|moderation)",
  "responsible ai",
  "safety (system|filter|check|reasons)",
  "(was|been|is) flagged",
  "moderation (block|fail)|requires moderation",
  "(inappropriate|sensitive|unsafe|prohibited|harmful) (content|word)",
  "violat~guardrail|guardrail (violation|intervened)",
  "(content|input|output|prompt|text)~(violates|is blocked|(?<!case\\s)\\bsensitive)",
  "data inspection failed",
  "content exists risk",
  "considered high risk",
  "censorship",
  "敏感|不安全|违规|内容审核|不合规"
)

export const aLimit: Condition = says(
  "limit|quota|exceed|exhaust|too many|tokens per|throttl|allowance|used up|\\bcap\\b|限|次数"
)

export const longWindow: Condition = says(
  "(per|by|/|this|each) (day|week|month)",
  "daily|weekly|monthly|for today|today's",
  "\\b[rt]pd\\b",
  "per 86400",
  "\\b(\\d{1,2}|five|seven) (hour|day)s?\\)? (usage|rolling|limit|window|quota)",
  "(limit|quota) (reached |exceeded )?for \\d{1,2} hour",
  "(hour|week|month) allocated quota",
  "billing (cycle|period)",
  "今日|每日|每天|每周|每月|本月|小时的"
)

export const shortWindow: Condition = says(
  "(per|by|/) (minute|min\\b|second|sec\\b)",
  "(requests|tokens|queries) per hour",
  "\\b([rt]pm|[rqt]ps|qpm|[io]tpm)\\b",
  "per \\d{1,2}s\\b",
  "concurren|parallel request",
  "并发|每分钟|每秒"
)

export const noMoney: Condition = says(
  "\\b(insufficient|not enough|out of|no|more|depleted) (\\w{1,12}\\s)?(credits?|balance|funds?)\\b",
  "(credit|balance|budget|fund)s?\\b~(too low|insufficient|not enough|exhausted|depleted|exceeded|used up|run out|expired)",
  "(used|exceeded|exhausted|depleted|crossed)~(credits|budget)",
  "(credits|credit card) (is |are )?required|requires a (valid )?credit card",
  "have any credits|add funds|(check|update) your billing|positive balance|exceeded budget|budget exceeded",
  "insufficient (user )?quota",
  "spend(ing)? (limit|cap)|key limit exceeded",
  "billing (hard limit|error|not active|disabled|to be enabled|account|is not)",
  "payment (required|method is required|instrument)|no payment method|unpaid|overdue|past due",
  "arrear|good standing|recharge|top up",
  "余额|欠费|充值|积分不足"
)

/** On its own this means an empty balance, but throttles advertise too. */
export const buyCredits: Condition = says("(purchase|buy) credits")

export const planSpent: Condition = says(
  "(usage|plan|session|subscription|trial|inference) limit",
  "extra usage|usage not included",
  "free (tier|allocated|trial|usage|quota)~(exhausted|exceeded|expired|ended|only|used up)",
  "(plan|subscription|package|trial) (has |is )?expired",
  "used (up )?all (of )?your",
  "套餐|额度|(使用|用量)上限"
)

export const quotaSpent: Condition = says(
  "quota~(exceeded|exhausted|reached|not enough|used up|was rejected)",
  "(exceeded|exhausted|reached|out of)~quota|\\bno (remaining )?quota",
  "resource exhausted",
  "exhausted your",
  "配额~(用完|用尽|耗尽|不足)"
)

/** A limit that is the account's own, of no stated sort. */
export const ownLimitReached: Condition = says("(reached|hit) your~limit")

export const busyServer: Condition = says(
  "overload",
  "(no|out of|at|over|insufficient) capacity|capacity (exceeded|exhausted|constraint|limit)",
  "(high|heavy|peak) (demand|traffic|load|volume)",
  "(server|service|system|model|engine|worker|slot|too)s? (is |are )?(currently )?busy",
  "queue (is )?(full|exceeded)|worker local",
  "resource has been exhausted",
  "resource exhausted[.,] (please )?try again",
  "is currently loading|loading model|model (is )?not ready",
  "访问量过大|繁忙|负载|过载"
)

export const throttled: Condition = says(
  "rate limit|limit rate|throttl",
  "too many (requests|connections|tokens, please wait)",
  "too (quickly|frequent)|high frequency|slow down",
  "no deployments available",
  "频率|频繁|限流|速率"
)

export const onePartTooLarge: Condition = all(
  says(
    "max(imum)? (output |completion |new )?tokens~(exceed|too (large|high)|range)",
    "(image|pdf|file)~(exceed|too large)"
  ),
  not(says("context|prompt|input (token|length)|total"))
)

export const tooLong: Condition = any(
  says(
    "context (length|window|size|limit|overflow)|maximum context|\\bn ctx",
    "(prompt|input|request|message|conversation|payload|entity|body)s? (is |was |are )?too (long|large|big)",
    "(prompt|input|total|message)s? (token|length|size)~(exceed|too long|greater than|longer than|over the)",
    "(prompt|input|messages?|request)\\b~(exceed|longer than|more than max)~(token|length|size)",
    "max(imum)? (prompt|input|model|seq|sequence) (len|tokens)|model max length",
    "too many (input|prompt|total|tokens:)|too large for model|tokens limit reached",
    "range of input length|reduce the (length|input)|prompt exceeds max",
    "超长|上下文长度|长度超|(输入|上下文)~超[过出]"
  ),
  mentions(
    "inputs.? (tokens \\+|must have less than)",
    // vLLM takes the prompt from the window and complains that what is left is negative (its minus is a space here).
    "max tokens must be at least 1, got\\s{2}\\d",
    // A schema's limit this large is on the whole text, not on a name or an id.
    "(max length:|maximum length|length less than or equal to) \\d{5}"
  )
)

export const modelDenied: Condition = says(
  "(not|n't) (have|allowed|authorized|permitted|enabled|entitled|eligible)~(access|use|invoke|for)~model",
  "no access to~model|model access (is )?denied|model\\.access denied",
  "(plan|tier|subscription)~(not|n't)~(include|support)~model",
  "model~(blocked at|requires a (paid|subscription)|only available (to|on|for))",
  "must be verified"
)

export const badCredential: Condition = says(
  "(invalid|incorrect|wrong|missing|expired|revoked|bad|no) (x |\\w{1,12} )?(api key|credential|authenticat|authoriz)",
  "(invalid|expired|revoked) (access |bearer |oauth |auth )?token\\b(?! (count|limit|id))",
  "(api key|credentials?|(access|security|bearer|oauth) token)~(invalid|not valid|not found|expired|revoked|missing|leaked|disabled)",
  "token (has |is )?expired",
  "unauthori[sz]ed|unauthenticated|authentication (error|fail|required)",
  "(account|organization|workspace|project|key|access) (has been |is |was )?(disabled|deactivated|suspended|banned|restricted|terminated|denied access|not verified)",
  "(unavailable|not available) (for|to) (this |your )?account",
  "(deactivated|suspended) (workspace|account)",
  "credential is only authorized|operation not allowed",
  "令牌|鉴权|身份验证|认证失败|封禁|无效的~(key|密钥)|(key|密钥)~(无效|错误|过期)"
)

export const regionBlocked: Condition = says(
  "unsupported (countr|region)",
  "(country|region|territory|location) (is )?not supported",
  "not available in your (country|region|location)"
)

export const noSuchModel: Condition = says(
  "(model|deployment|engine)~(not found|not exist|n't exist|decommissioned|retired|discontinued|end of (its )?life)",
  "model (\\S{1,80} )?(is |has been |was )?(not supported|deprecated|removed|disabled|no longer)",
  "(unknown|invalid|unsupported|not supported|no such|not a valid|unavailable) model\\b(?! (output|response|param))",
  "(unknown|no) provider for (the )?model|model~has no provider|not resolve the~model",
  "model (id|identifier|name) is invalid|supported (api )?model names",
  "no (endpoints|models?) (found|loaded)|no endpoints available",
  "on demand throughput|non serverless model",
  "(unexpected|unknown) (endpoint|url)|unsupported api for model",
  "模型~(不存在|已下线)|不支持的模型"
)

export const modelUnavailable: Condition = says(
  "model~(not available|is unavailable)|not found error|resource not found"
)

export const timedOut: Condition = says("time out|timed out|deadline (exceeded|expired)|超时")

export const brokenConnection: Condition = says(
  "connection (error|reset|refused|closed|lost|terminat)|connect error|econn|socket hang up"
)

export const serverFault: Condition = says(
  "server error|internal (server )?error\\b(?!\\.algo)",
  "(temporarily|service) unavailable|^upstream error$",
  "degraded|crashed|failed to load (the )?model|model (is |was )?unloaded|out of memory",
  "upstream (request|service|server) (failed|error|unavailable)$",
  "网络错误|内部错误"
)

export const relayed: Condition = says(
  "provider returned error|error from provider|rate limited upstream|upstream (error|provider|request)"
)

export const perModel: Condition = any(
  says(
    "(per|by|for|this|base|on) (the )?model|model:|free models|long context",
    "reached for \\S{1,80}.{0,40} in organization"
  ),
  field(/-unified-7d_\w+-status$/, /^rejected$/),
  // Bedrock's quotas are all per model, and it never says so.
  all(says("throttling exception"), says("too many tokens"))
)
