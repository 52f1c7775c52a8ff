import { describe, expect, it } from "@effect/vitest"
import type { Media, Request } from "../../src/core/request.ts"
import { protocols } from "../../src/testing/index.ts"
import { assistant, call, image, origin, pixel, render, result, system, thought, user, weather } from "./wire.ts"

const chat = (...messages: Request["messages"]) => render("chat_completions", { messages }).body.messages
const claude = (...messages: Request["messages"]) => render("anthropic_messages", { messages }).body.messages
const roles = (messages: ReadonlyArray<{ role: string }>) => messages.map(({ role }) => role).join(" ")

describe("calls and results", () => {
  it("puts each result straight after its call, and what stood between them after", () => {
    expect(
      chat(user("Hi"), assistant(call("a"), call("b")), result("b", "B"), user("Wait"), result("a", "A")).slice(2)
    ).toEqual([
      { role: "tool", tool_call_id: "a", content: "A" },
      { role: "tool", tool_call_id: "b", content: "B" },
      { role: "user", content: "Wait" }
    ])
  })

  it("invents an error for a missing result, and turns an orphan into user text", () => {
    const [, , { content }] = claude(user("Hi"), assistant(call("a")), result("z", "Lost"))
    expect(content).toMatchObject([
      { tool_use_id: "a", is_error: true },
      { text: "[Result of tool call z]" },
      { text: "Lost" }
    ])
  })

  it("keeps ids that the target accepts, and gives the rest ids that do not collide", () => {
    const long = `call_x|${"+/=".repeat(150)}`
    const ids = ["toolu_1", `${long}a`, `${long}b`, "functions.Bash:0"]
    const history = [
      user("Hi"),
      assistant(...ids.map((id) => call(id))),
      ...ids.map((id, index) => result(id, `${index}`))
    ]
    const [, { content: calls }, { content: results }] = claude(...history)
    const sent: Array<string> = calls.map(({ id }: { id: string }) => id)
    expect(sent).toEqual(["toolu_1", ...Array(3).fill(expect.stringMatching(/^[A-Za-z0-9]{9}$/))])
    expect(new Set(sent).size).toBe(4)
    expect(results).toMatchObject(sent.map((id, index) => ({ tool_use_id: id, content: [{ text: `${index}` }] })))
    expect(chat(...history)[1].tool_calls[3].id).toBe("functions.Bash:0")
  })

  it("tells apart an id that every turn reuses, without changing the earlier turns", () => {
    const step = (answer: string) => [assistant(call("call_0")), result("call_0", answer)]
    const two = chat(user("Hi"), ...step("first"), ...step("second"))
    expect(two[4]).toEqual({ role: "tool", tool_call_id: two[3].tool_calls[0].id, content: "second" })
    expect(two[4].tool_call_id).not.toBe(two[2].tool_call_id)
    expect(chat(user("Hi"), ...step("first"), ...step("second"), ...step("third")).slice(0, 5)).toEqual(two)
  })

  it("renames a tool alike in the offer, the choice and the history, and says how to map it back", () => {
    const { body, toolNames } = render("chat_completions", {
      messages: [user("Hi"), assistant(call("a", "files.read")), result("a")],
      tools: ["files.read", "files/read"].map((name) => ({ ...weather, name })),
      toolChoice: { name: "files.read" }
    })
    const { name } = body.tools[0].function
    expect([body.tool_choice.function.name, body.messages[1].tool_calls[0].function.name]).toEqual([name, name])
    expect([...(toolNames?.values() ?? [])]).toEqual(["files.read", "files/read"])
    expect(toolNames?.get(name)).toBe("files.read")
  })

  it("writes calls as text where Bedrock is offered no tools", () => {
    const { text } = render("bedrock_converse", { messages: [user("Hi"), assistant(call("a")), result("a")] })
    expect(text).not.toMatch(/toolUse|toolResult|toolConfig/)
    expect(text).toMatch(/weather.*Oslo.*Snow/)
  })
})

describe("reasoning", () => {
  const sealed = (from: string): Request => ({
    messages: [user("Hi"), assistant(thought("Ponder", { origin: from, data: '["SEAL"]' }), "So"), user("More")]
  })

  it.each(protocols)("goes back to its origin alone on %s", (protocol) => {
    expect(render(protocol, sealed(origin)).text).toContain("SEAL")
    expect(render(protocol, sealed(protocol)).text).toContain("SEAL")
    expect(render(protocol, sealed("elsewhere")).text).not.toMatch(/SEAL|Ponder/)
    expect(render(protocol, sealed(origin), { withoutReasoning: true }).text).not.toMatch(/SEAL|Ponder/)
  })

  it("keeps Claude's redacted and empty blocks, in order", () => {
    const blocks = [thought("", { origin, data: "sig" }), thought("", { origin, data: "redacted:xyz" })]
    expect(claude(user("Hi"), assistant(...blocks, call("a")), result("a"))[1].content.slice(0, 2)).toEqual([
      { type: "thinking", thinking: "", signature: "sig" },
      { type: "redacted_thinking", data: "xyz" }
    ])
  })

  it("gives DeepSeek its own text or padding, and no other route either", () => {
    const messages = [{ origin }, undefined, { origin: "elsewhere" }].flatMap((seal, index) => [
      assistant(thought(`T${index}`, seal), "So"),
      user("More")
    ])
    const replayed = (reasoning_replay?: "own" | "padded") =>
      render("chat_completions", { messages }, { traits: { reasoning_replay } }).body.messages.flatMap(
        (message: { reasoning_content?: string }) => message.reasoning_content ?? []
      )
    expect([replayed("padded"), replayed("own"), replayed()]).toEqual([["T0", "T1", " "], ["T0", "T1"], []])
  })

  it("signs only the first foreign call of a step for Gemini 3, and sends 2.5 no ids", () => {
    const request = { messages: [user("Hi"), assistant(call("a"), call("b")), result("a"), result("b")] }
    const parts = (model: string) => render("gemini_native", request, { model }).body.contents[1].parts
    const functionCall = { name: "weather", args: { city: "Oslo" } }
    expect(parts("gemini-3.1-pro")).toEqual([
      { functionCall: { ...functionCall, id: "a" }, thoughtSignature: "skip_thought_signature_validator" },
      { functionCall: { ...functionCall, id: "b" } }
    ])
    expect(parts("gemini-2.5-pro")).toEqual([{ functionCall }, { functionCall }])
  })
})

describe("turns", () => {
  it("drops blank text, merges neighbours, and starts and ends with the user", () => {
    const messages = chat(assistant("Hello"), user("a"), assistant(" \n"), user("b"), assistant("Half an"))
    expect(roles(messages)).toBe("user assistant user assistant user")
    expect(messages[2].content).toBe("a\n\nb")
    expect(chat(user("Hi"), assistant("One", " two"), assistant("Three"))[1].content).toBe("One two\n\nThree")
  })

  it("moves a late system message to the start unless the model takes it there", () => {
    const request = { messages: [system("One"), user("Hi"), system("Two")] }
    const body = (model: string) => render("anthropic_messages", request, { model }).body
    expect(body("claude-sonnet-4-6").system).toMatchObject([{ text: "One" }, { text: "Two" }])
    expect(roles(body("claude-opus-4-8").messages)).toBe("user system")
    expect(roles(render("chat_completions", request).body.messages)).toBe("system user system")
    expect(roles(render("chat_completions", request, { model: "Qwen/Qwen3.5-9B" }).body.messages)).toBe("system user")
  })

  it("replaces half a surrogate pair, and leaves text that only looks like one", () => {
    expect(chat(user("a\ud83d 🙂 \\ud83d \\\udc00"))[0].content).toBe("a\ufffd 🙂 \\ud83d \\\ufffd")
  })
})

describe("media", () => {
  const file = (mediaType: string, content: string): Media => ({
    type: "media",
    mediaType,
    fileName: "notes",
    data: Buffer.from(content).toString("base64")
  })

  it.each(protocols)("is never lost on %s, wherever it stands", (protocol) => {
    const pdf = file("application/pdf", "%PDF-1.7")
    const messages = [
      user(image, pdf, file("text/csv; charset=utf-8", "naïve,1")),
      assistant(image, call("a"), call("b")),
      result("a", image),
      result("b", image, true)
    ]
    const { text } = render(protocol, { messages, tools: [weather] })
    expect(text.split(pixel)).toHaveLength(5)
    expect(text).toContain(pdf.data)
    expect(text).toContain("naïve,1")
  })

  it("follows all results on Chat, behind an assistant turn for Mistral", () => {
    const request = { messages: [user("Hi"), assistant(call("a"), call("b")), result("a", image), result("b")] }
    const sent = (assistant_after_tool: boolean) =>
      render("chat_completions", request, { traits: { assistant_after_tool } }).body.messages
    expect(roles(sent(false))).toBe("user assistant tool tool user")
    expect(roles(sent(true))).toBe("user assistant tool tool assistant user")
  })

  it("is labelled by its bytes", () => {
    expect(claude(user({ ...image, mediaType: "image/jpeg" }))[0].content[0].source.media_type).toBe("image/png")
  })
})
