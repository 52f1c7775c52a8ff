import OpenAI from "openai"

export const callsOn = ({ chat: { completions } }) => ({
  generate: async (messages) =>
    (await completions.create({ model: "bench-model", messages })).choices[0]?.message.content,
  stream: async (messages, onText) => {
    for await (const chunk of await completions.create({ model: "bench-model", messages, stream: true })) {
      const text = chunk.choices[0]?.delta?.content
      if (text) onText(text)
    }
  }
})

export const connect = ({ primary, key = "sk-bench", headers }) =>
  callsOn(new OpenAI({ baseURL: primary, apiKey: key, defaultHeaders: headers, maxRetries: 0 }))
