import Anthropic from "@anthropic-ai/sdk"
import { execFile } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import * as Effect from "effect/Effect"
import OpenAI from "openai"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { type Options, withFailover } from "../../src/sdk/index.ts"
import { startFake, Step } from "../../src/testing/index.ts"
import { chainOf, fake, hello, limited, scratchFolder, smallest } from "../gateway/harness.ts"
import { dialects, loops } from "../gateway/tool-loops.ts"

const clients = (options: Options) => {
  const quiet = { env: {}, onEvent: () => Effect.void, ...options }
  const made = { openai: withFailover(OpenAI, quiet), anthropic: withFailover(Anthropic, quiet) }
  onTestFinished(async () => void (await Promise.all([made.openai.close(), made.anthropic.close()])))
  return made
}

describe.each(dialects)("a %s client", (dialect) => {
  it.each([true, false])("finishes a tool loop through a failover, streaming %s", async (stream) => {
    const primary = await fake([
      Step.answer({ toolCalls: [{ name: "weather", arguments: { city: "Oslo" } }] }),
      limited
    ])
    const backup = await fake("Mild")
    const made = clients({ config: chainOf(primary.entry("gemini_native"), backup.entry("anthropic_messages")) })
    const weather = vi.fn(() => "mild")
    expect(await loops[dialect](made, stream, weather)).toBe("Mild")
    expect(weather.mock.calls).toEqual([[{ city: "Oslo" }]])
  })
})

it("says who answered", async () => {
  const { openai } = clients({ config: chainOf((await fake()).entry(undefined, "model-a")) })
  const { data, response } = await openai.chat.completions.create(hello).withResponse()
  expect([data.model, response.headers.get("x-locum-model")]).toEqual(["model-a", "model-a"])
})

it("throws the SDK's own errors, and adds no retries", async () => {
  const provider = await fake(limited)
  const { openai, anthropic } = clients({ config: chainOf(provider.entry()) })
  await expect(openai.chat.completions.create(hello)).rejects.toBeInstanceOf(OpenAI.RateLimitError)
  await expect(anthropic.messages.create(smallest.messages)).rejects.toBeInstanceOf(Anthropic.RateLimitError)
  await expect(openai.embeddings.create({ model: "any", input: "hi" })).rejects.toBeInstanceOf(OpenAI.NotFoundError)
  expect(provider.count).toBe(2)
})

it("sends nothing that the SDKs find in the environment", async () => {
  const [provider, bystander] = [await fake(), await fake()]
  onTestFinished(() => void vi.unstubAllEnvs())
  for (const vendor of ["OPENAI", "ANTHROPIC"]) {
    for (const name of ["API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"])
      vi.stubEnv(`${vendor}_${name}`, "leaked")
    vi.stubEnv(`${vendor}_BASE_URL`, bystander.url)
    vi.stubEnv(
      `${vendor}_CUSTOM_HEADERS`,
      "Authorization: leaked\nAnthropic-Beta: leaked\nanthropic-x: leaked\nx-openai-x: leaked"
    )
  }
  await clients({ config: chainOf(provider.entry("codex_responses")) }).openai.responses.create(smallest.responses)
  const { anthropic } = clients({ config: chainOf(provider.entry("anthropic_messages")) })
  await anthropic.messages.create(smallest.messages)
  await anthropic.beta.messages.create({ ...smallest.messages, betas: ["asked-for"] })
  expect([provider.count, bystander.count]).toEqual([3, 0])
  expect(JSON.stringify(provider.requests)).not.toContain("leaked")
  expect(provider.requests[2]?.headers["anthropic-beta"]).toBe("asked-for")
})

describe("stopping", () => {
  const stalled = async (step = Step.stall({ after: "Hel" })) => {
    const [provider, backup] = [await fake(step), await fake()]
    const untilStopped = async () => {
      await vi.waitFor(() => expect(provider.requests[0]?.closed).toBe(true), 10_000)
      expect([provider.count, backup.count]).toEqual([1, 0])
    }
    const untilSent = () => vi.waitFor(() => expect(provider.count).toBe(1), 10_000)
    return { ...clients({ config: chainOf(provider.entry(), backup.entry()) }), untilSent, untilStopped }
  }

  it("aborts a call that is waiting", async () => {
    const { anthropic, untilSent, untilStopped } = await stalled(Step.stall())
    const leave = new AbortController()
    const outcome = anthropic.messages.create(smallest.messages, { signal: leave.signal }).catch((error) => error)
    await untilSent()
    leave.abort()
    expect(await outcome).toBeInstanceOf(Anthropic.APIUserAbortError)
    await untilStopped()
  })

  it("aborts a stream when its reader breaks off", async () => {
    const { openai, untilStopped } = await stalled()
    for await (const chunk of await openai.chat.completions.create({ ...hello, stream: true })) {
      if (chunk.choices[0]?.delta.content) break
    }
    await untilStopped()
  })

  it("ends a stream with an error on close, and takes no more calls", async () => {
    const { openai, untilStopped } = await stalled()
    const stream = openai.chat.completions.stream(hello).on("content", () => void openai.close())
    await expect(stream.finalContent()).rejects.toThrow(/closed before/)
    await untilStopped()
    await expect(openai.chat.completions.create(hello)).rejects.toThrow(/has been closed/)
  })
})

it("delivers a long stream whole to a slow reader", async () => {
  const text = Array.from({ length: 60 }, (_, index) => `${index} `)
  const { openai } = clients({ config: chainOf((await fake(Step.answer({ text, paceMs: 1 }))).entry()) })
  const stream = await openai.chat.completions.create({ ...hello, stream: true })
  await new Promise((resume) => setTimeout(resume, 200))
  let read = ""
  for await (const chunk of stream) read += chunk.choices[0]?.delta.content ?? ""
  expect(read).toBe(text.join(""))
})

it("names a broken config's line, and works once it is mended", async () => {
  const home = scratchFolder()
  writeFileSync(join(home, "config.yaml"), "model:\n  provider: [custom\n default: x\n")
  const { openai } = clients({ home })
  await expect(openai.chat.completions.create(hello)).rejects.toThrow(/config\.yaml.*\d/)
  writeFileSync(join(home, "config.yaml"), JSON.stringify(chainOf((await fake("Mended")).entry())))
  expect((await openai.chat.completions.create(hello)).choices[0]?.message.content).toBe("Mended")
})

it.each(["a file", "a Redis that is down"])(
  "lets a script that never closes its client exit, with health in %s",
  async (store) => {
    const [home, primary, backup, gone] = [scratchFolder(), await fake(limited), await fake("Bye"), await startFake()]
    await gone.close()
    const state = store === "a file" ? {} : { redis_url: `redis://127.0.0.1:${gone.port}` }
    writeFileSync(join(home, "config.yaml"), JSON.stringify({ ...chainOf(primary.entry(), backup.entry()), state }))
    const script = `
    import { withFailover } from "locum/sdk"
    import OpenAI from "openai"
    console.log(await withFailover(OpenAI).chat.completions.stream(${JSON.stringify(hello)}).finalContent())`
    const options = { env: { LOCUM_HOME: home }, timeout: 20_000 }
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], options)
    expect(stdout).toBe("Bye\n")
  }
)
