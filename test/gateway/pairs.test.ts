import { describe, expect, it } from "vitest"
import { protocols, Step } from "../../src/testing/index.ts"
import { chainOf, fake, limited, startGateway, startWith } from "./harness.ts"
import { dialects, loops, PIXEL } from "./tool-loops.ts"

const ask = (...cities: Array<string>) =>
  Step.answer({
    reasoning: ["I should ", `look up ${cities.join(" and ")}.`],
    toolCalls: cities.map((city) => ({ name: "weather", arguments: { city } }))
  })

const answer = Step.answer({ reasoning: "Now I know.", text: ["All are ", "mild 🌤"] })

const cases = dialects.flatMap((dialect) =>
  protocols.flatMap((protocol) => [true, false].map((stream) => ({ dialect, protocol, stream })))
)

describe.each(cases)("$dialect client, $protocol provider, streaming $stream", ({ dialect, protocol, stream }) => {
  it("finishes a tool loop although the primary fails in the middle of it", async () => {
    const other = protocols[(protocols.indexOf(protocol) + 2) % protocols.length]
    const primary = await fake([ask("Oslo", "東京"), limited])
    const backup = await fake([ask("Lima"), answer])
    const gateway = await startGateway({ config: chainOf(primary.entry(other), backup.entry(protocol)) })
    const asked: Array<unknown> = []

    const text = await loops[dialect](gateway, stream, (input) => `mild, says run ${asked.push(input)}`)

    expect([...primary.requests, ...backup.requests].map(({ rejection }) => rejection)).toEqual(
      Array(4).fill(undefined)
    )
    expect(text).toBe("All are mild 🌤")
    expect(asked).toEqual([{ city: "Oslo" }, { city: "東京" }, { city: "Lima" }])
    const last = JSON.stringify(backup.requests[1]?.body)
    for (const kept of ["Be brief.", PIXEL, "東京", "says run 1", "says run 2", "says run 3"])
      expect(last).toContain(kept)
    expect(last).not.toContain("look up Oslo")
    expect(last).not.toContain("locum.")
  })
})

const SIGNATURE = /"(?:signature|encrypted_content|thoughtSignature)":"(?!skip_)[^"]+"/

describe.each(cases.filter(({ protocol }) => protocol !== "chat_completions"))(
  "$dialect client, $protocol provider, streaming $stream",
  ({ dialect, protocol, stream }) => {
    it("brings a signature back to its issuer, and to no other account of that protocol", async () => {
      const issuer = await fake([ask("Oslo"), limited])
      const stranger = await fake(answer)
      const gateway = await startGateway({ config: chainOf(issuer.entry(protocol), stranger.entry(protocol)) })

      await loops[dialect](gateway, stream, () => "mild")

      expect(issuer.requests.map(({ rejection }) => rejection)).toEqual([undefined, undefined])
      expect(JSON.stringify(issuer.requests[1]?.body)).toMatch(SIGNATURE)
      expect(stranger.count).toBe(1)
      expect(JSON.stringify(stranger.requests[0]?.body)).not.toMatch(SIGNATURE)
    })
  }
)

describe.each(dialects)("a %s client", (dialect) => {
  it.each([
    ["kimi", "kimi-coding", "kimi-k2.5", '"reasoning_content":"I should look up Oslo."'],
    ["openrouter", "custom", "anthropic/claude-sonnet-4.6", '"reasoning_details"'],
    ["gemini", "custom", "gemini-3-flash-preview", '"thought_signature"']
  ] as const)("gets what %s wants back over Chat Completions", async (vendor, name, model, wanted) => {
    const provider = await fake([ask("Oslo"), answer], { dialect: vendor })
    const gateway = await startGateway({
      config: { model: { ...provider.entry("chat_completions", model), provider: name } }
    })
    expect(await loops[dialect](gateway, true, () => "mild")).toBe("All are mild 🌤")
    const sent = JSON.stringify(provider.requests[1]?.body)
    expect(sent).toContain(wanted)
    expect(sent).not.toMatch(/skip_thought|locum\./)
  })

  it("gets redacted thinking back to Anthropic", async () => {
    const first = Step.answer({ redactedReasoning: true, toolCalls: [{ name: "weather", arguments: {} }] })
    const gateway = await startWith([first, answer], "anthropic_messages")
    await loops[dialect](gateway, true, () => "mild")
    expect(gateway.provider.requests[1]?.rejection).toBeUndefined()
    expect(JSON.stringify(gateway.provider.requests[1]?.body)).toContain('"redacted_thinking"')
  })
})
