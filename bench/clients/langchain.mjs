import { ChatOpenAI } from "@langchain/openai"

export const connect = ({ primary, backup, limitSeconds }) => {
  const modelAt = (baseURL) =>
    new ChatOpenAI({
      model: "bench-model",
      apiKey: "sk-bench",
      configuration: { baseURL },
      // Its default of six retries would put the fallback off for over a minute.
      maxRetries: 0,
      timeout: limitSeconds && limitSeconds * 1_000
    })
  const model = modelAt(primary).withFallbacks([modelAt(backup)])
  return {
    generate: async (messages) => (await model.invoke(messages)).content,
    stream: async (messages, onText) => {
      for await (const { content } of await model.stream(messages)) if (content) onText(content)
    }
  }
}
