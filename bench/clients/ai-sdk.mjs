// What ai-fallback and ai-retry share: both wrap models of Vercel's AI SDK.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible"
import { generateText, streamText } from "ai"

export const modelsOf = (routes) =>
  ["primary", "backup"].map((name) =>
    createOpenAICompatible({ name, baseURL: routes[name], apiKey: "sk-bench" })("bench-model")
  )

/** `firstChunkMs` would not cover the wait for headers. */
export const timeLimit = ({ limitSeconds }) => limitSeconds && { timeout: { totalMs: limitSeconds * 1_000 } }

export const callsWith = (options, startStream = streamText) => ({
  generate: async (messages) => (await generateText({ ...options, messages })).text,
  stream: async (messages, onText) => {
    // The text stream ends quietly on an error or a timeout, which only these callbacks tell of.
    let failure
    const onError = ({ error }) => (failure = error)
    const onAbort = () => (failure = new Error("Aborted"))
    const { textStream } = await startStream({ ...options, messages, onError, onAbort })
    for await (const text of textStream) onText(text)
    if (failure) throw failure
  }
})
