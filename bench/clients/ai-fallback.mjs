import { createFallback } from "ai-fallback"
import { callsWith, timeLimit, modelsOf } from "./ai-sdk.mjs"

export const connect = (routes) =>
  callsWith({ model: createFallback({ models: modelsOf(routes) }), ...timeLimit(routes) })
