import * as Acp from "@agentclientprotocol/sdk"
import { once } from "node:events"
import { Writable } from "node:stream"
import { ReadableStream } from "node:stream/web"
import { describe, expect, it } from "vitest"
import { Step } from "../../src/testing/index.ts"
import { type Home, makePair } from "../support/cli.ts"

const connect = async (home: Home) => {
  const child = home.start(["acp"])
  const { agent } = Acp.client({ name: "editor" }).connect(
    Acp.ndJsonStream(Writable.toWeb(child.stdin), ReadableStream.from(child.stdout))
  )
  await agent.request(Acp.methods.agent.initialize, { protocolVersion: Acp.PROTOCOL_VERSION })
  const session = await agent.buildSession(home.dir).start()
  const ask = async (text: string, onChunk = () => {}) => {
    const chunks: Array<string> = []
    session.prompt([{ type: "text", text }]).catch(() => {})
    while (true) {
      const message = await session.nextUpdate()
      if (message.kind === "stop") return { chunks, stopReason: message.stopReason }
      const { update } = message
      if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
        chunks.push(update.content.text)
      onChunk()
    }
  }
  const cancel = () => void agent.notify(Acp.methods.agent.session.cancel, { sessionId: session.sessionId })
  return { child, ask, cancel }
}

describe("acp, with the official client", () => {
  it("holds a streamed conversation through a failover, and exits when the editor leaves", async () => {
    const { b, home } = await makePair(["from a", Step.fail("capacity")], {
      backup: Step.answer({ text: ["from ", "b"], paceMs: 20 })
    })
    const { child, ask } = await connect(home)
    expect(await ask("first")).toEqual({ chunks: ["from a"], stopReason: "end_turn" })
    expect(await ask("second")).toEqual({ chunks: ["from ", "b"], stopReason: "end_turn" })
    expect(JSON.stringify(b.requests[0]?.body.messages)).toMatch(/first.*from a.*second/)
    child.stdin.end()
    expect(await once(child, "exit")).toEqual([0, null])
  })

  it("cancels a turn, and goes on", async () => {
    const { b, home } = await makePair([Step.stall({ after: "so far" }), "next"])
    const { ask, cancel } = await connect(home)
    expect(await ask("first", cancel)).toEqual({ chunks: ["so far"], stopReason: "cancelled" })
    expect([await ask("second"), b.count]).toEqual([{ chunks: ["next"], stopReason: "end_turn" }, 0])
  })

  it("reports a refusal as one, and a spent chain as an error", async () => {
    const { home } = await makePair([Step.refuse(), Step.fail("capacity")], { backup: Step.fail("auth") })
    const { ask } = await connect(home)
    expect((await ask("first")).stopReason).toBe("refusal")
    await expect(ask("second")).rejects.toThrow("a:model-a is out of credit")
  })
})
