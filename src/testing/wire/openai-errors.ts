import type { Kind } from "../../core/failure.ts"
import type { Problem } from "../call.ts"

export const openAiFaults: Readonly<Record<Kind, Problem>> = {
  capacity: {
    status: 429,
    type: "insufficient_quota",
    code: "insufficient_quota",
    message: "You exceeded your current quota, please check your plan and billing details."
  },
  rate_limit: {
    status: 429,
    type: "requests",
    code: "rate_limit_exceeded",
    message: "Rate limit reached on requests per min (RPM): Limit 500, Used 500, Requested 1."
  },
  transient: {
    status: 500,
    type: "server_error",
    code: "server_error",
    message: "The server had an error while processing your request."
  },
  auth: { status: 401, code: "invalid_api_key", message: "Incorrect API key provided." },
  not_found: {
    status: 404,
    code: "model_not_found",
    message: "The model does not exist or you do not have access to it."
  },
  context_overflow: {
    code: "context_length_exceeded",
    message: "This model's maximum context length is 128000 tokens. However, your messages resulted in 130412 tokens."
  },
  content_policy: {
    code: "content_policy_violation",
    message: "Your request was rejected as a result of our safety system."
  },
  bad_request: { code: "invalid_value", message: "Invalid value for one of the request's parameters." }
}

export const openAiError = ({ message, type = "invalid_request_error", param, code }: Problem): object => ({
  message,
  type,
  param: param ?? null,
  code: code ?? null
})
