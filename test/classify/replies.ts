import { classify, type Failure, type Kind, type Reply } from "locum/classify"

export const now: number = Date.parse("2030-03-10T12:00:00Z")

export const errorBody = (message: string, rest: object = {}): string => JSON.stringify({ error: { message, ...rest } })

export const failureOf = (status: number, body: string, rest: Partial<Reply> = {}): Failure =>
  classify({ status, body, now, ...rest })

/** Made-up messages, each with a status that would mislead or would not be enough. */
export const samples: ReadonlyArray<readonly [Kind, number, string]> = [
  ["capacity", 400, "The credit balance of this workspace is too low."],
  ["capacity", 403, "This team is over its spending limit."],
  ["capacity", 402, "Ask for fewer max_tokens: the prompt exceeds what your credits buy in tokens."],
  ["capacity", 429, "Too many tokens per day for this key."],
  ["capacity", 429, "Rate limit hit: 15 requests per minute and 900 requests per day."],
  ["capacity", 429, "Over the quota of requests per minute, limit: 0, model: tiny"],
  ["capacity", 429, "Daily limit reached. Retry in 9s."],
  ["capacity", 429, "Rate limit hit. Retry after 7200 seconds."],
  ["capacity", 403, "Only 9000 tokens per day on this tier."],
  ["capacity", 429, "quota_exceeded"],
  ["capacity", 429, "RESOURCE_EXHAUSTED"],
  ["capacity", 403, "Your 5-hour usage limit is spent."],
  ["capacity", 429, "Free allocated quota exceeded for this account."],
  ["capacity", 400, "Arrearage: settle the bill first."],
  ["capacity", 500, "账户余额不足"],
  ["capacity", 403, "Requests need a payment card: a credit card is required."],
  ["capacity", 500, "You have reached your Big 5 limit."],
  ["capacity", 429, "The inference limit that you set is reached, so the model is paused."],
  ["rate_limit", 429, "You have reached your request limit."],
  ["rate_limit", 429, "Quota exceeded for example.com/requests_per_minute_per_project."],
  ["rate_limit", 429, "This quota is exhausted and will reset after 8s."],
  ["rate_limit", 429, "Limit of 20 requests per minute. Pay once to unlock 500 requests per day."],
  ["rate_limit", 429, "TPM limit hit. Limit 900, Used 800, Requested 200. Shorten the prompt length or see billing."],
  ["rate_limit", 429, "Slowing requests for a moment (not your usage limit)."],
  ["rate_limit", 402, "Usage limit hit, retry after 20s."],
  ["rate_limit", 400, "Too many concurrent requests."],
  ["transient", 429, "No capacity available in this region."],
  ["transient", 429, "Resource exhausted, try again later."],
  ["transient", 429, "Resource has been exhausted."],
  ["transient", 429, "Demand is above what we serve at peak load."],
  ["transient", 400, "This function is DEGRADED."],
  ["transient", 400, "The runner has crashed."],
  ["transient", 503, "The model is not available right now."],
  ["auth", 400, "That API key was not found."],
  ["auth", 400, "Your location is not supported."],
  ["auth", 400, "The organization was disabled."],
  ["auth", 429, "Access was terminated for a breach of our terms."],
  ["auth", 403, "Service unavailable for this account."],
  ["auth", 409, "You are not eligible for that model."],
  ["auth", 404, "Submit use case details first."],
  ["not_found", 400, "Model tiny-1 was decommissioned last spring."],
  ["not_found", 401, "Model tiny is not supported."],
  ["not_found", 404, "That model does not exist, or you do not have access to the model."],
  ["context_overflow", 500, "The context size is smaller than this request."],
  ["context_overflow", 429, "Tokens per minute: Limit 4000, Requested 9000. Try again in 30s."],
  ["context_overflow", 400, "max_tokens must be at least 1, got -7."],
  ["context_overflow", 400, "Input of 9000 tokens exceeds the 8192 tokens allowed."],
  ["context_overflow", 400, "We take 8192 at most, so reduce the input."],
  ["content_policy", 403, "The prompt was flagged by a classifier."],
  ["content_policy", 500, "InternalError: the text has inappropriate content."],
  ["bad_request", 400, "max_tokens must be at least 1, got 0."],
  ["bad_request", 400, "Invalid request: max_tokens exceeds the 4096 tokens allowed."],
  ["bad_request", 400, "messages.0: the image exceeds the allowed size."],
  ["bad_request", 400, "Unknown parameter daily_limit"],
  ["bad_request", 400, "Tool names are case-sensitive in the input schema, which is case-sensitive too."],
  ["bad_request", 500, "image input is not supported by this build"],
  ["bad_request", 500, "[json.exception.parse_error.101] unexpected end of input"]
]
