import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, vi } from "vitest"
import { version } from "../../src/core/version.ts"
import { Step } from "../../src/testing/index.ts"
import { finished, makeHome, makePair } from "../support/cli.ts"

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

describe("one answer", () => {
  it("prints the answer on standard output and the switch on standard error, and remembers the bench", async () => {
    const { a, home } = await makePair(Step.fail("rate_limit", { retryAfter: 600 }))
    const first = await home.run(["chat", "hi"])
    expect(first).toMatchObject({ code: 0, stdout: "from b\n" })
    expect(first.stderr).toMatch(/^a:model-a is .*Using b:model-b; will try again in 10 min\.\n$/)
    expect(await home.json(["chat", "hi"])).toMatchObject({
      text: "from b",
      finish_reason: "stop",
      provider: "b",
      attempts: [{ outcome: "skipped" }, { outcome: "ok" }]
    })
    expect(a.count).toBe(1)
  })

  it("gives quick retries no line each", async () => {
    const { home } = await makePair([Step.fail("transient"), Step.fail("transient"), "from a"])
    expect(await home.run(["chat", "hi"])).toEqual({ code: 0, stdout: "from a\n", stderr: "" })
  })

  it("reads the prompt from a pipe, and sends images and the reasoning level with it", async () => {
    const { a, home } = await makePair("ok")
    writeFileSync(join(home.dir, "dot.png"), PNG, "base64")
    await home.run(["chat", "--image", "dot.png", "--reasoning", "low", "-m", "gpt-5"], "what is this?")
    const sent = JSON.stringify(a.requests[0]?.body)
    for (const part of ["what is this?", `data:image/png;base64,${PNG}`, '"low"']) expect(sent).toContain(part)
  })

  it("gives a pipe one whole answer, however large, and never half of one", async () => {
    const text = Array.from({ length: 2000 }, (_, line) => `${line} ${"é".repeat(500)}\r\n`)
    const { home } = await makePair(Step.cut({ after: "half" }), { backup: Step.answer({ text }) })
    expect((await home.run(["chat", "hi"])).stdout === text.join("")).toBe(true)
  })

  it("ends quietly when its reader leaves", async () => {
    const { home } = await makePair("x".repeat(2_000_000))
    const child = home.start(["chat", "hi"])
    child.stdout.once("data", () => child.stdout.destroy())
    expect(await finished(child)).toMatchObject({ code: 0, stderr: "" })
  })

  it("lets no control character of a provider's through, in an answer, an error or JSON", async () => {
    const text = ["a\x1b", "[2Jb\x9b31m\x07\rc"]
    const { home } = await makePair(Step.fail("capacity", { message: "x\x1b]0;title\x07" }), {
      backup: Step.answer({ text })
    })
    const [plain, json, status] = [
      await home.run(["chat", "hi"]),
      await home.run(["chat", "--json", "hi"]),
      await home.run(["status"])
    ]
    expect(plain.stdout + plain.stderr + json.stdout + status.stdout).not.toMatch(/(?!\n)\p{Cc}/u)
    expect(JSON.parse(json.stdout).text).toBe(text.join(""))
  })

  it("leads a failure with the primary's, lists every attempt, and shows no key", async () => {
    const { a, home } = await makePair(Step.fail("auth", { echoKey: true }), {
      backup: Step.fail("capacity", { echoKey: true })
    })
    const { code, stdout, stderr } = await home.run(["chat", "hi"])
    expect([code, stdout]).toEqual([1, ""])
    expect(stderr).toContain("Error: a:model-a is not authorised")
    expect(stderr).toMatch(new RegExp(`a:model-a +auth 401 +\\d+ ms +A_KEY \\(environment\\) +${a.url}`))
    expect(stderr).not.toMatch(/secret-of|\n\s+at /)
    expect(await home.json(["chat", "hi"])).toMatchObject({
      error: { kind: "auth", retry_at: expect.stringMatching(/Z$/) }
    })
  })

  it("closes the upstream request on Ctrl-C, and benches nothing", async () => {
    const { a, b, home } = await makePair(Step.stall({ keepAliveMs: 50 }))
    const child = home.start(["chat", "hi"])
    await vi.waitFor(() => expect(a.count).toBe(1), 20_000)
    child.kill("SIGINT")
    expect(await finished(child)).toEqual({ code: 130, stdout: "", stderr: "" })
    expect([b.count, await home.json(["status"])]).toEqual([0, { benches: [] }])
  })

  it("asks an auxiliary task's own route", async () => {
    const { home } = await makePair("from a", {
      config: { auxiliary: { title_generation: { provider: "b", model: "small" } } }
    })
    expect(await home.json(["aux", "title_generation", "hi"])).toMatchObject({ text: "from b", model: "small" })
  })
})

describe("mistakes", () => {
  it.each([
    [["chta"], "Did you mean chat?"],
    [["chat", "--modle", "x", "hi"], "--model"],
    [["chat", "--reasoning", "hard", "hi"], "medium"],
    [["chat", "--cron", "--delegation", "hi"], "only one of"],
    [["chat", "--image", "gone.png", "hi"], "gone.png"],
    [["chat", "--provider", "antropic", "hi"], "Did you mean anthropic?"],
    [["chat"], "nothing to ask"],
    [["chat", "hi"], "locum model"],
    [["serve", "--port", "70000"], "65535"]
  ])("%j exits 2 with a hint and no stack trace", async (args, hint) => {
    const { code, stdout, stderr } = await makeHome().run(args)
    expect([code, stdout]).toEqual([2, ""])
    expect(stderr).toContain(hint)
    expect(stderr).not.toMatch(/\n\s+at /)
  })

  it("reports a usage error and a broken config as JSON when asked", async () => {
    const home = makeHome("model:\n  provider: a\n default: b\n")
    expect(await home.json(["resolve", "--nope"])).toMatchObject({ error: { kind: "usage" } })
    expect(await home.json(["resolve"])).toMatchObject({
      error: { kind: "config", message: expect.stringMatching(/\b3\b/) }
    })
  })
})

describe("every command", () => {
  it("takes --home before or after its name", async () => {
    const other = makeHome({ model: { provider: "ollama", default: "there" } })
    for (const args of [
      ["--home", other.dir, "resolve"],
      ["resolve", "--home", other.dir]
    ]) {
      expect((await makeHome().json(args)).routes[0].model).toBe("there")
    }
  })

  it("has --help and --version", async () => {
    const home = makeHome()
    expect(await home.run(["--version"])).toMatchObject({ code: 0, stdout: `${version}\n` })
    const help = await home.run(["fallback", "add", "--help"])
    expect(help).toMatchObject({ code: 0, stdout: expect.stringMatching(/--model, -m ID[^]*--home DIR/) })
    expect(await home.run(["help", "fallback", "add"])).toEqual(help)
  })
})

describe("serve", () => {
  it("logs a switch without the provider's words, which can quote the prompt", async () => {
    const { home } = await makePair(Step.fail("capacity", { message: "Insufficient credits for: my diagnosis" }))
    const child = home.start(["serve", "--port", "0"])
    const ended = finished(child)
    const [url] = await once(child.stdout, "data")
    await fetch(`${url.trim()}/v1/chat/completions`, {
      method: "POST",
      headers: { "x-api-key": home.read("gateway-token").trim() },
      body: JSON.stringify({ messages: [{ role: "user", content: "my diagnosis" }] })
    })
    child.kill("SIGTERM")
    const { stderr } = await ended
    expect(stderr).toMatch(/is out of credit or quota\. Using /)
    expect(stderr).not.toContain("diagnosis")
  })

  it("drains on SIGTERM after it has locked a file", async () => {
    const { home } = await makePair(Step.answer({ text: ["One ", "two"], paceMs: 200 }))
    const child = home.start(["serve", "--port", "0"])
    const ended = finished(child)
    const [url] = await once(child.stdout, "data")
    const response = await fetch(`${url.trim()}/v1/chat/completions`, {
      method: "POST",
      headers: { "x-api-key": home.read("gateway-token").trim() },
      body: JSON.stringify({ stream: true, messages: [{ role: "user", content: "hi" }] })
    })
    child.kill("SIGTERM")
    expect(await response.text()).toMatch(/two[^]*\[DONE\]/)
    expect(await ended).toMatchObject({ code: 0, stderr: expect.stringContaining("status=200") })
  })

  it("prints its URL, answers there, and exits 0 on SIGTERM", async () => {
    const { home } = await makePair("from a", { env: { LOCUM_GATEWAY_KEY: "gateway-secret" } })
    const child = home.start(["serve", "--port", "0"])
    const ended = finished(child)
    const [url] = await once(child.stdout, "data")
    const response = await fetch(`${url.trim()}/v1/chat/completions`, {
      method: "POST",
      headers: { authorization: "Bearer gateway-secret", "content-type": "application/json" },
      body: JSON.stringify({ model: "any", messages: [{ role: "user", content: "hi" }] })
    })
    expect(await response.text()).toContain("from a")
    child.kill("SIGTERM")
    expect(await ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining("gateway-secret") })
  })
})

describe("demo", () => {
  it("fails over for real on simulated providers, whatever the home holds", async () => {
    const home = makeHome("not: [yaml")
    const { code, stdout } = await home.run(["demo"])
    expect(code).toBe(0)
    expect(stdout).toMatch(/simulated[^]*Using PRIMARY_KEY_2[^]*Using backup:spare-model[^]*Back on primary[^]*5 of 5/)
    expect(home.read("locum-health.json")).toBe("")
  })
})
