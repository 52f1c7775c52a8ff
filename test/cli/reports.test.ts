import { createHash } from "node:crypto"
import { describe, expect, it } from "vitest"
import { dim, render, table } from "../../src/cli/terminal/text.ts"
import { Step } from "../../src/testing/index.ts"
import { fake, makeHome, makePair } from "../support/cli.ts"

describe("resolve", () => {
  it("says what decided each field and where each key is from, and shows no secret", async () => {
    const home = makeHome(
      "model:\n  provider: deepseek\nfallback_providers:\n  - {provider: custom, model: m, base_url: 'http://u:hunter2@127.0.0.1:9/v1?api-version=1&auth=hunter3'}\n",
      { DEEPSEEK_API_KEY: "hunter1" }
    )
    const [text, json] = [await home.run(["resolve", "--api-mode", "codex_responses"]), await home.json(["resolve"])]
    expect(text.stdout).toMatch(
      /provider +deepseek +.*config\.yaml:2[^]*api_mode +codex_responses +--api-mode[^]*DEEPSEEK_API_KEY/
    )
    expect(json.routes).toMatchObject([
      { usable: true, key_fingerprint: createHash("sha256").update("hunter1").digest("hex").slice(0, 8) },
      { base_url: "http://127.0.0.1:9/v1?api-version=1", key_fingerprint: null }
    ])
    expect(text.stdout + text.stderr + JSON.stringify(json)).not.toContain("hunter")
  })
})

describe("status and reset", () => {
  it("show a bench, and clear it by the provider's alias alone", async () => {
    const server = await fake(Step.fail("capacity", { retryAfter: 3600 }))
    const home = makeHome(
      { model: { provider: "anthropic", default: "m", base_url: server.url } },
      { ANTHROPIC_API_KEY: "a-key" }
    )
    await home.run(["chat", "hi"])
    expect((await home.run(["status"])).stdout).toMatch(/anthropic .*ANTHROPIC_API_KEY.*out of credit or quota +1 h/)
    expect(await home.json(["reset", "openai"])).toEqual({ cleared: [] })
    expect((await home.run(["reset", "antropic"])).code).toBe(2)
    expect(await home.json(["reset", "Claude"])).toMatchObject({
      cleared: [{ provider: "anthropic", kind: "capacity" }]
    })
    expect(await home.json(["status"])).toEqual({ benches: [] })
  })
})

describe("classify", () => {
  it("answers each line in order, a bad one included", async () => {
    const headers = { "Retry-After": "Fri, 01 Jan 2027 12:00:30 GMT" }
    const now = new Date("2027-01-01T12:00:00Z")
    const lines = [
      JSON.stringify({ status: 429, headers, body: "Too many requests", now }),
      "{not json",
      JSON.stringify({ status: 429, headers, now: now.getTime() }),
      JSON.stringify({ status: 429, headers, now: now.getTime() / 1000 }),
      JSON.stringify({ status: 429, now: "some day" }),
      JSON.stringify({ provider: null, status: 429, body: { error: { code: "insufficient_quota" } } })
    ]
    const { code, stdout } = await makeHome().run(["classify"], `\ufeff${lines.join("\r\n")}`)
    const throttle = { kind: "rate_limit", reset_seconds: 30 }
    const bad = (line: number) => ({ kind: null, error: expect.stringContaining(`Line ${line}`) })
    expect(
      stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    ).toMatchObject([throttle, bad(2), throttle, throttle, bad(5), { kind: "capacity", reset_seconds: null }])
    expect(code).toBe(2)
  })
})

describe("doctor", () => {
  it("finds a route that cannot resolve in any declared chain, with no request", async () => {
    const config = {
      auxiliary: { vision: { provider: "zai" } },
      delegation: { provider: "b", model: "cheap" },
      cron: { model_provider: "deepseek", model: "nightly" }
    }
    const { a, b, home } = await makePair("ok", { config })
    const { code, stdout } = await home.run(["doctor", "--json"])
    const routes: Array<{ chain: string; provider: string; ok: boolean }> = JSON.parse(stdout).routes
    expect(routes.filter(({ ok }) => !ok)).toMatchObject([
      { chain: "task:vision", provider: "zai" },
      { chain: "cron", provider: "deepseek" }
    ])
    expect(routes).toContainEqual(expect.objectContaining({ chain: "delegation", ok: true }))
    expect([code, a.count, b.count]).toEqual([1, 0, 0])
  })

  it("calls each route once with failover off, and exits 1 on a removed model", async () => {
    const { a, b, home } = await makePair("ok", {
      backup: Step.fail("not_found"),
      config: { cron: { model: "model-a" } }
    })
    const { code, stdout } = await home.run(["doctor", "--live"])
    expect(stdout).toMatch(/ok +a:model-a[^]*dead +b:model-b +not found[^]*1 of 2 routes is dead/)
    expect([code, a.count, b.count, await home.json(["status"])]).toEqual([1, 1, 1, { benches: [] }])
  })

  it("warns of a dead spare key, and gives up on a stalled route", async () => {
    const { home } = await makePair(({ key }) => (key === "spare" ? Step.fail("auth") : "ok"), {
      backup: Step.stall(),
      env: { A_KEY_2: "spare" }
    })
    expect(await home.json(["doctor", "--live", "--timeout", "2"])).toMatchObject({
      routes: [{ ok: true }, { ok: false, outcome: "transient" }],
      warnings: [expect.stringContaining("A_KEY_2")]
    })
  })

  it("drills a failure without a request to the primary or a mark on real health", async () => {
    const { a, home } = await makePair("from a")
    expect(await home.json(["doctor", "--drill", "capacity"])).toMatchObject({
      ok: true,
      drills: [{ chain: "main", provider: "b" }]
    })
    expect([a.count, await home.json(["status"])]).toEqual([0, { benches: [] }])
  })

  it("passes a drill of a keyless primary", async () => {
    const [a, b] = [await fake(), await fake("from b")]
    const entry = ({ url }: typeof a) => ({ provider: "ollama", model: "m", base_url: url })
    const home = makeHome({ model: entry(a), fallback_providers: [entry(b)] })
    expect((await home.run(["doctor", "--drill", "auth"])).code).toBe(0)
  })

  it("fails a drill that nobody answers", async () => {
    const { home } = await makePair("from a", { backup: Step.fail("auth") })
    expect(await home.run(["doctor", "--drill", "timeout"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("nobody answers")
    })
  })
})

describe("tables", () => {
  it("line up by width on screen, whatever a cell holds", () => {
    const lines = table([
      ["模型", "a"],
      [dim("e\u0301\x1b\n!"), "b"],
      ["wide one", "c"]
    ])
    expect(lines.map((line) => render(line, false))).toEqual(["模型      a", "e\u0301 !       b", "wide one  c"])
  })

  it("fold the last column to the terminal's width, under the row if there is no room beside it", () => {
    const shown = (first: string) =>
      table([[first, "one two three four five six seven eight"]], "", 30).map((line) => render(line, false))
    expect(shown("ab")).toEqual(["ab  one two three four five\n    six seven eight"])
    expect(shown("a long name")).toEqual(["a long name  \n    one two three four five\n    six seven eight"])
  })
})
