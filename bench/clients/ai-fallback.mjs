import { createFallback } from "ai-fallback"
import { callsWith, firstChunkLimit, modelsOf } from "./ai-sdk.mjs"

export const connect = (routes) =>
  callsWith({ model: createFallback({ models: modelsOf(routes) }), ...firstChunkLimit(routes) })
