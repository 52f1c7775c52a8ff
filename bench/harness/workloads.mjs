// Each workload prepares its input, and gives a function that makes one call and checks the result.
import { isDeepStrictEqual } from "node:util"
import { answerOf, conversation, fileToWrite, longAnswer, prose, question, ticket } from "../inputs.mjs"

const expect = (actual, expected) => {
  if (actual !== expected && !isDeepStrictEqual(actual, expected)) {
    throw new Error(`Wrong answer: ${JSON.stringify(actual)?.slice(0, 300)}`)
  }
}

export const workloads = {
  answer: (client, { kilobytes, script, from = "primary" }) => {
    const messages = kilobytes ? conversation(kilobytes, script) : question
    const expected = answerOf(from)
    // New objects for every call, so that nothing gains by remembering the last one's.
    return async () => expect(await client.generate(messages.map((message) => ({ ...message }))), expected)
  },

  stream: (client, { chunks }) => {
    const expected = longAnswer(chunks).join("")
    return async () => {
      let text = ""
      await client.stream(question, (piece) => (text += piece))
      expect(text, expected)
    }
  },

  tool: (client) => async () => expect(await client.callTool(question), ticket),

  object: (client) => async () => expect(await client.generateObject(question), ticket),

  file: (client, { kilobytes }) => {
    const expected = fileToWrite(kilobytes)
    return async () => expect(await client.streamToolCall(question), expected)
  },

  classifyJson: ({ classify }, { kilobytes }) => {
    const message = `This model's maximum context length is 128000 tokens. You sent: ${prose(kilobytes * 1_000)}`
    const body = JSON.stringify({ error: { message, type: "invalid_request_error" } })
    return () => expect(classify({ status: 400, body, now: 0 }).kind, "context_overflow")
  },

  classifyHtml: ({ classify }, { kilobytes }) => {
    const page = prose(kilobytes * 1_000).replaceAll("\n", "</p>\n<p>")
    const body = `<!doctype html><html><head><title>502 Bad Gateway</title></head><body><p>${page}</p></body></html>`
    return () => expect(classify({ status: 502, body, now: 0 }).kind, "transient")
  }
}
