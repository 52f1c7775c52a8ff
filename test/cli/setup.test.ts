import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { Step } from "../../src/testing/index.ts"
import { fake, hasPty, keys, makeHome, makePair } from "../support/cli.ts"

const notes =
  "# my notes\nmodel:\n  provider: deepseek   # cheap\n  default: deepseek-chat\n  api_key: ${MY_KEY}\nterminal: {backend: docker}\n"

describe("with flags", () => {
  it("fallback add, list, remove and clear change only the chain, and name the file", async () => {
    const home = makeHome(notes, { MY_KEY: "real-secret" })
    const add = (model: string) => home.run(["fallback", "add", "--provider", "or", "--model", model])
    expect((await add("x/y:free")).stdout).toContain(join(home.dir, "config.yaml"))
    await add("second")
    expect((await add("second")).stdout).toContain("already")
    expect((await home.run(["fallback", "rm", "3"])).code).toBe(2)
    await home.run(["fallback", "rm", "1"])
    expect((await home.json(["fallback", "ls"])).fallbacks).toMatchObject([
      { number: 1, provider: "openrouter", model: "second", usable: false }
    ])
    await home.run(["fallback", "clear", "--yes"])
    expect(home.read("config.yaml")).toBe(`${notes}fallback_providers: []\n`)
  })

  it("model declares an endpoint and keeps its key out of the config, with no request", async () => {
    const server = await fake("hello")
    const home = makeHome()
    const flags = ["--base-url", server.entry().base_url, "--name", "lab", "--model", "m", "--type", "api-key"]
    const { code, stdout } = await home.run(["model", ...flags], "lab-secret\n")
    expect([code, server.count]).toEqual([0, 0])
    expect(stdout + home.read("config.yaml")).not.toContain("lab-secret")
    expect(await home.json(["chat", "hi"])).toMatchObject({ provider: "lab", text: "hello" })
    expect(server.requests[0]?.key).toBe("lab-secret")
  })

  it("fallback add keeps a key with the foreign URL that it was given for", async () => {
    const server = await fake("hello")
    const { home } = await makePair("ok", { config: { fallback_providers: [] } })
    const flags = ["--provider", "deepseek", "--base-url", server.url, "--model", "m", "--type", "api-key"]
    await home.run(["fallback", "add", ...flags], "proxy-secret")
    await home.run(["doctor", "--live"])
    expect(server.requests.map(({ key }) => key)).toEqual(["proxy-secret"])
    expect((await home.run(["auth", "status", "deepseek"])).code).toBe(1)
  })

  it("a bare --model keeps the provider and its key", async () => {
    const home = makeHome(notes, { MY_KEY: "real-secret" })
    await home.run(["model", "--model", "deepseek-reasoner"])
    expect(home.read("config.yaml")).toBe(notes.replace("deepseek-chat", "deepseek-reasoner"))
  })

  it.each(["", "  provider: auto\n", "  provider: my-proxy\n"])(
    "and keeps the URL and key beside %j",
    async (provider) => {
      const rest = "  base_url: https://x.example/v1\n  api_key: only-copy\n"
      const home = makeHome(`model:\n${provider}  default: old\n${rest}`)
      expect((await home.json(["model", "--model", "new"])).main).toMatchObject({ model: "new", usable: true })
      expect(home.read("config.yaml")).toContain(rest)
    }
  )

  it("and will not part the main model from the alias that holds its URL", async () => {
    const text = "model: box\nmodel_aliases:\n  box: {model: old, base_url: 'https://x.example/v1'}\n"
    const home = makeHome(text)
    expect((await home.run(["model", "--model", "new"])).stderr).toContain("model_aliases.box")
    expect(home.read("config.yaml")).toBe(text)
  })

  it("--check saves nothing for a route that fails", async () => {
    const { home } = await makePair("ok", { backup: Step.fail("auth") })
    const before = home.read("config.yaml")
    const { code } = await home.run(["model", "--model", "b:other", "--check", "--type", "api-key"], "wrong")
    expect([code, home.read("config.yaml"), home.read("locum-credentials.json")]).toEqual([1, before, ""])
  })

  it("lists fallbacks before there is a main model", async () => {
    const home = makeHome()
    await home.run(["fallback", "add", "--provider", "ollama", "--model", "qwen3:8b"])
    expect((await home.run(["fallback", "list"])).stdout).toMatch(/1 +ollama:qwen3:8b/)
  })

  it.each([
    [["model"], "--provider"],
    [["model", "--provider", "openai"], "--model"],
    [["fallback", "add"], "--provider"],
    [["fallback", "remove"], "give N"],
    [["fallback", "clear"], "--yes"],
    [["auth", "add"], "PROVIDER"],
    [["auth", "add", "openai"], "standard input"],
    [["auth", "add", "qwen-oauth"], "--type oauth"],
    [["model", "--model", "m", "--base-url", "http://u:p@127.0.0.1:9"], "secret"]
  ])("%j with no terminal names what to give", async (args, name) => {
    const home = makeHome("fallback_providers: [{provider: ollama, model: m}]\n")
    expect(await home.run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(name) })
  })
})

describe("auth", () => {
  it("saves a piped key under the provider's own name, shows it without the secret, and removes it", async () => {
    const home = makeHome()
    const added = await home.run(["auth", "add", "Claude", "--label", "work"], "sk-secret\n")
    const listed = await home.run(["auth", "list"])
    expect(listed.stdout).toMatch(/anthropic +1 +work +key/)
    expect(added.stdout + listed.stdout + home.read("config.yaml")).not.toContain("sk-secret")
    expect(await home.json(["auth", "status"])).toMatchObject({
      credentials: [{ provider: "anthropic", status: "ready" }]
    })
    await home.run(["auth", "remove", "anthropic", "work"])
    expect((await home.run(["auth", "status", "anthropic"])).code).toBe(1)
  })

  it("refuses a key given as an argument, without repeating it", async () => {
    const { code, stderr } = await makeHome().run(["auth", "add", "openai", "sk-secret"])
    expect([code, stderr.includes("standard input"), stderr.includes("sk-secret")]).toEqual([2, true, false])
  })

  it("says that a borrowed login is restricted, adopts it, and forgets it at logout", async () => {
    const home = makeHome()
    mkdirSync(join(home.dir, ".claude"))
    const claudeAiOauth = { accessToken: "made-up-access", refreshToken: "made-up-refresh", expiresAt: 4e12 }
    writeFileSync(join(home.dir, ".claude", ".credentials.json"), JSON.stringify({ claudeAiOauth }))
    const { code, stderr } = await home.run(["auth", "add", "anthropic", "--type", "oauth"])
    expect([code, stderr.match(/Anthropic reserves/g)?.length]).toEqual([0, 1])
    expect(await home.json(["auth", "logout", "anthropic"])).toMatchObject({ removed: [{ type: "borrowed" }] })
  })
})

describe.skipIf(!hasPty)("the picker", () => {
  it("takes an empty home to a working model, past a wrong key that it does not keep", async () => {
    const server = await fake(({ key }) => (key === "right-key" ? "hello" : Step.fail("auth")), {
      models: ["first", "second"]
    })
    const home = makeHome()
    const { reply, see, raw, code } = home.terminal(["model"])
    await reply("Provider", `custom${keys.enter}`)
    await reply("Base URL", server.entry().base_url + keys.enter)
    await reply("Protocol", keys.enter)
    await reply("A name for it", keys.enter)
    await reply("Credential", keys.down + keys.enter)
    await reply("API key for", `wrong-key${keys.enter}`)
    await reply("second", keys.down + keys.enter)
    await see("not authorised")
    await reply("What now?", keys.enter)
    await reply("Credential", keys.enter)
    await reply("API key for", `right-key${keys.enter}`)
    await see("is now the main model")
    expect(await code).toBe(0)
    expect(raw() + home.read("config.yaml")).not.toMatch(/right-key|wrong-key/)
    expect(home.read("locum-credentials.json")).not.toContain("wrong-key")
    expect(await home.json(["chat", "hi"])).toMatchObject({ text: "hello", model: "second" })
  })

  it("asks for the URL again when nothing answers there", async () => {
    const [gone, server] = [await fake(), await fake("hello", { models: ["only"] })]
    await gone.stop()
    const { reply, see } = makeHome().terminal(["model", "--provider", "vllm", "--base-url", gone.url])
    await reply("Credential", keys.enter)
    await reply("Model id", `m${keys.enter}`)
    await reply("Change the URL", keys.enter)
    await reply("Base URL", keys.ctrlU + server.url + keys.enter)
    await reply("No key", keys.enter)
    await reply("only", keys.enter)
    await see("vllm:only is now the main model")
  })

  it("falls back on the offline list, and saves nothing if it is left", async () => {
    const server = await fake()
    await server.stop()
    const home = makeHome(undefined, { ANTHROPIC_API_KEY: "a-key", ANTHROPIC_BASE_URL: server.url })
    const { reply, see, code } = home.terminal(["fallback", "add", "--provider", "anthropic"])
    await reply("Use ANTHROPIC_API_KEY", keys.enter)
    await see("Could not list the models")
    await reply("claude-", keys.ctrlC)
    expect([await code, home.read("config.yaml")]).toEqual([130, ""])
  })
})
