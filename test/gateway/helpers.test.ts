import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema"
import { describe, expect, it } from "vitest"
import { protocols, Step } from "../../src/testing/index.ts"
import { chainOf, fake, hello, limited, smallest, startGateway, startWith } from "./harness.ts"
import type { Clients } from "./tool-loops.ts"

const schema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] as ["city"] } as const
const tool = { name: "weather", description: "Gives a city's weather" }
const weather = ({ city }: { city: string }) => `mild in ${city}`
const ask = (city: string) => Step.answer({ reasoning: "Hm.", toolCalls: [{ name: "weather", arguments: { city } }] })

/** The SDKs' own tool loops. Anthropic's expects the server to keep the conversation, unless it learns otherwise. */
const runners = {
  runTools: ({ openai }: Clients, stream: boolean) => {
    const runnable = { ...tool, parameters: schema, parse: JSON.parse, function: weather }
    const body = { ...hello, tools: [{ type: "function" as const, function: runnable }] }
    const { completions } = openai.chat
    return (stream ? completions.runTools({ ...body, stream }) : completions.runTools(body)).finalContent()
  },
  toolRunner: async ({ anthropic }: Clients, stream: boolean) => {
    const tools = [betaTool({ ...tool, inputSchema: schema, run: weather })]
    const { content } = await anthropic.beta.messages.toolRunner({ ...smallest.messages, tools, stream })
    return content.find((block) => block.type === "text")?.text
  }
}

describe.each(["runTools", "toolRunner"] as const)("%s", (runner) => {
  it.each(protocols.flatMap((protocol) => [true, false].map((stream) => ({ protocol, stream }))))(
    "keeps its whole conversation through a failover to $protocol, streaming $stream",
    async ({ protocol, stream }) => {
      const primary = await fake([ask("Oslo"), limited])
      const backup = await fake([ask("Lima"), ask("Rome"), "All mild"])
      const gateway = await startGateway({
        config: chainOf(primary.entry("anthropic_messages"), backup.entry(protocol))
      })
      expect(await runners[runner](gateway, stream)).toBe("All mild")
      expect([primary.count, backup.count]).toEqual([2, 3])
      const last = JSON.stringify(backup.requests[2]?.body)
      expect(last).toMatch(/"hi".*mild in Oslo.*mild in Lima.*mild in Rome/)
      expect(last).toContain(tool.description)
    }
  )
})

it("has a message thread send its history again", async () => {
  const { anthropic, provider } = await startWith(["One", "Two", "Three"], "anthropic_messages")
  const thread = anthropic.beta.messages.thread({ model: "any", max_tokens: 100, system: "Count." })
  for (const content of ["first", "second", "third"]) await thread.send({ role: "user", content })
  expect(provider.count).toBe(3)
  expect(JSON.stringify(provider.requests[2]?.body)).toMatch(/Count\..*first.*One.*second.*Two.*third/)
})
