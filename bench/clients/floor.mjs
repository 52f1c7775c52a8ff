// Bare node:http: serialise, send and parse, with no validation and no failover. It is also the load on gateways.
import { Agent, request } from "node:http"
import { createParser } from "eventsource-parser"

const dialects = {
  chat: {
    path: "chat/completions",
    body: (messages) => ({ messages }),
    text: (reply) => reply.choices[0].message.content,
    delta: (event) => event.choices[0]?.delta.content
  },
  messages: {
    path: "messages",
    body: (messages) => ({ messages, max_tokens: 4_096 }),
    text: (reply) => reply.content[0].text,
    delta: (event) => event.delta?.text
  },
  responses: {
    path: "responses",
    body: (input) => ({ input }),
    text: (reply) => reply.output[0].content[0].text,
    delta: (event) => event.type === "response.output_text.delta" && event.delta
  }
}

export const connect = ({ primary, key = "sk-bench", headers, dialect = "chat" }) => {
  const { path, body, text, delta } = dialects[dialect]
  const { hostname, port, pathname } = new URL(`${primary}/${path}`)
  const options = {
    hostname,
    port,
    path: pathname,
    method: "POST",
    agent: new Agent({ keepAlive: true }),
    headers: { "content-type": "application/json", authorization: `Bearer ${key}`, ...headers }
  }

  const post = (messages, stream, onText) =>
    new Promise((resolve, reject) => {
      const onReply = (reply) => {
        reply.setEncoding("utf8").on("error", reject)
        if (reply.statusCode === 200) reply.on("data", onText).on("end", resolve)
        else reply.once("data", (problem) => reject(new Error(`${reply.statusCode} ${problem}`)))
      }
      request(options, onReply)
        .on("error", reject)
        .end(Buffer.from(JSON.stringify({ model: "bench-model", ...body(messages), stream })))
    })

  return {
    generate: async (messages) => {
      let reply = ""
      await post(messages, undefined, (piece) => (reply += piece))
      return text(JSON.parse(reply))
    },
    stream: (messages, onText) => {
      const onEvent = ({ data }) => {
        const piece = data !== "[DONE]" && delta(JSON.parse(data))
        if (piece) onText(piece)
      }
      return post(messages, true, createParser({ onEvent }).feed)
    }
  }
}
