import { describe, expect, it, vi } from "vitest"
import { type FakeRequest, Step } from "../../src/testing/index.ts"
import { hasPty, keys, makePair } from "../support/cli.ts"

const said = (request: FakeRequest | undefined) => JSON.stringify(request?.body.messages)

describe.skipIf(!hasPty)("a conversation on a terminal", () => {
  it("streams, and keeps the conversation when Ctrl-C stops an answer", async () => {
    const { a, home } = await makePair([Step.stall({ after: "so far" }), "the rest"])
    const { reply, code } = home.terminal(["chat"])
    await reply("> ", "first\r")
    await reply("so far", keys.ctrlC)
    await reply("Stopped.", "second\r")
    await reply("the rest", keys.ctrlD)
    expect(await code).toBe(0)
    expect(said(a.requests[1])).toMatch(/first.*so far.*second/)
    await vi.waitFor(() => expect(a.requests[0]?.closed).toBe(true))
  })

  it("restarts a cut answer with a notice, and keeps only the whole one", async () => {
    const { b, home } = await makePair(Step.cut({ after: "half" }))
    const { reply, see } = home.terminal(["chat"])
    await reply("> ", "first\r")
    await see("was cut short")
    await reply("— b:model-b", "second\r")
    await see("from b")
    expect(said(b.requests[1])).toMatch(/first.*from b.*second/)
    expect(said(b.requests[1])).not.toContain("half")
  })

  it("gives up on an answer that is cut every time", async () => {
    const { a, b, home } = await makePair(Step.cut({ after: "half" }), { backup: Step.cut({ after: "half" }) })
    expect([await home.terminal(["chat", "hi"]).code, a.count + b.count]).toEqual([1, 3])
  })

  it("tells of the primary's return after its answer, not inside it", async () => {
    const back = Step.answer({ text: ["one ", "two ", "three"], paceMs: 20 })
    const { home } = await makePair([Step.fail("rate_limit", { retryAfter: 600 }), back])
    const { reply, see } = home.terminal(["chat"])
    await reply("> ", "first\r")
    await reply("from b", "/status\r")
    await see("Time left")
    await home.run(["reset"])
    await reply("> ", "second\r")
    await see("one two three")
    await see("Back on a:model-a.")
  })

  it("compresses a short but huge conversation when a backup overflows", async () => {
    const backup = (request: FakeRequest) => {
      if (said(request).includes("Write the notes")) return "the notes"
      return /bulky.*second/.test(said(request)) ? Step.fail("context_overflow") : "fits"
    }
    const { b, home } = await makePair(Step.fail("capacity"), { backup })
    const { reply, see } = home.terminal(["chat"])
    await reply("> ", "bulky\r")
    await reply("— b:model-b", "second\r")
    await see("2 earlier messages were summarised")
    await see("fits")
    expect(said(b.requests.at(-1))).toMatch(/the notes.*second/)
  })

  it("switches model with its history, and saves the switch only with --global", async () => {
    const { b, home } = await makePair("from a", {
      config: { model_aliases: { quick: { provider: "b", model: "tiny" } } }
    })
    const before = home.read("config.yaml")
    const { reply, see } = home.terminal(["chat"])
    await reply("> ", "first\r")
    await reply("— a:model-a", "/model x --provider zai\r")
    await reply("Error: zai has no credential", "/model quick\r")
    await reply("Now using b:tiny", "second\r")
    await see("— b:tiny")
    expect([said(b.requests[0]), home.read("config.yaml")]).toEqual([
      expect.stringMatching(/first.*from a.*second/),
      before
    ])
    await reply("> ", "/model a:other --global\r")
    await see("is now the main model")
    expect((await home.json(["resolve"])).routes[0]).toMatchObject({ provider: "a", model: "other" })
  })

  it("points out what may be a misspelt provider", async () => {
    const { reply, see } = (await makePair("ok")).home.terminal(["chat"])
    await reply("> ", "/model olama:qwen3\r")
    await see("Did you mean the provider ollama?")
  })

  it("sends a paste of several lines as one message", async () => {
    const { a, home } = await makePair("got it")
    const { reply, see } = home.terminal(["chat"])
    await reply("> ", "\x1b[200~one\rtwo\x1b[201~\r")
    await see("got it")
    expect(said(a.requests[0])).toContain("one\\ntwo")
  })

  it.each([
    { env: {}, colour: true },
    { env: { NO_COLOR: "1" }, colour: false }
  ])("obeys $env, and drops an escape code split between chunks", async ({ env, colour }) => {
    const { home } = await makePair(Step.answer({ text: ["a\x1b", "]0;title\x07b"], paceMs: 20 }), {
      env: env as Record<string, string>
    })
    const { raw, code } = home.terminal(["chat", "hi"])
    await code
    expect(raw()).toContain("a]0;titleb")
    expect(raw().includes("\x1b[0m")).toBe(colour)
  })
})
