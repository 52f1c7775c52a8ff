import { createRetryableModel } from "ai-retry/language-model"
import { experimental_retryableStreamText as retryableStreamText } from "ai-retry/stream-text"
import { timeout } from "ai-retry/stream-text/conditions"
import { callsWith, timeLimit, modelsOf } from "./ai-sdk.mjs"

export const connect = (routes) => {
  const [primary, backup] = modelsOf(routes)
  if (routes.limitSeconds) {
    // Its README says that only this call-level function recovers from a stream's timeout.
    const retry = [timeout().switch({ model: backup })]
    return callsWith({ model: primary, retry, maxRetries: 0, ...timeLimit(routes) }, retryableStreamText)
  }
  const model = createRetryableModel({ model: primary, retries: [backup], reset: "after-60-seconds" })
  return callsWith({ model, maxRetries: 0 })
}
