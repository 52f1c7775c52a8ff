import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { text } from "node:stream/consumers"
import { describe, expect, it, onTestFinished } from "vitest"
import { protocols, type Script, Step } from "../../src/testing/index.ts"
import { chainOf, fake, hello, paths, smallest, startGateway } from "./harness.ts"

const ID = "1234567890123456789"
const ROUNDED = String(Number(ID))
const written = `{"id":${ID}}`

/** A fake rounds what it parses. This relay restores the digits of its replies, and keeps the text of the requests. */
const startExact = async (script: Script, protocol: (typeof protocols)[number]) => {
  const entry = (await fake(script)).entry(protocol)
  const { origin } = new URL(entry.base_url)
  const sent: Array<string> = []
  const relay = createServer(async (request, response) => {
    const body = await text(request)
    sent.push(body)
    const headers = request.headers as Record<string, string>
    const reply = await fetch(origin + request.url, { method: "POST", headers, body })
    const bytes = Buffer.from(await reply.arrayBuffer()).toString("latin1")
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") ?? "" })
    response.end(bytes.replaceAll(ROUNDED, ID), "latin1")
  })
  await once(relay.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => relay.close().closeAllConnections())
  const base_url = entry.base_url.replace(origin, `http://127.0.0.1:${(relay.address() as AddressInfo).port}`)
  return { sent, ...(await startGateway({ config: chainOf({ ...entry, base_url }) })) }
}

const tool = { name: "find", parameters: { type: "object" } }

const histories = {
  "chat/completions": {
    tools: [{ type: "function", function: tool }],
    messages: [
      ...hello.messages,
      {
        role: "assistant",
        tool_calls: [{ id: "c1", type: "function", function: { name: "find", arguments: written } }]
      },
      { role: "tool", tool_call_id: "c1", content: "here" }
    ]
  },
  messages: {
    max_tokens: 100,
    tools: [{ name: "find", input_schema: tool.parameters }],
    messages: [
      ...hello.messages,
      { role: "assistant", content: [{ type: "tool_use", id: "c1", name: "find", input: JSON.parse(written) }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "c1", content: "here" }] }
    ]
  },
  responses: {
    tools: [{ type: "function", ...tool }],
    input: [
      ...hello.messages,
      { type: "function_call", call_id: "c1", name: "find", arguments: written },
      { type: "function_call_output", call_id: "c1", output: "here" }
    ]
  }
}

/** As an object or within a string, but as a number either way. */
const holdingTheId = new RegExp(`\\{\\\\?"id\\\\?":${ID}\\}`)

describe.each(protocols)("a 64-bit id in tool arguments over %s", (protocol) => {
  it.each(paths)("reaches a client of %s whole, streamed or not", async (path) => {
    const { post } = await startExact(Step.answer({ toolCalls: [{ name: "find", arguments: written }] }), protocol)
    for (const stream of [true, false]) {
      const reply = await (await post(path, { ...smallest[path], stream })).text()
      expect(reply).toMatch(holdingTheId)
      expect(reply).not.toContain(ROUNDED)
    }
  })

  it.each(paths)("goes back whole from a client of %s, with or without its tools", async (path) => {
    const { post, sent } = await startExact("Found", protocol)
    for (const request of [histories[path], { ...histories[path], tools: undefined }]) {
      expect((await post(path, JSON.stringify(request).replace(ROUNDED, ID))).status).toBe(200)
      expect(sent.at(-1)).toMatch(holdingTheId)
    }
  })
})
