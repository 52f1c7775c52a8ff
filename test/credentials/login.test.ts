import * as Effect from "effect/Effect"
import { once } from "node:events"
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { dirname, join } from "node:path"
import { describe, expect, it, onTestFinished, type TestContext } from "vitest"
import { list, login, type LoginOptions, loginSupport, type LoginUi, logout } from "../../src/credentials/manage.ts"
import { readStored } from "../../src/credentials/stored.ts"
import { grant, renew, token, tokenOf } from "./runtime.ts"
import { makeWorld } from "./world.ts"

/** A user who approves whatever is shown, and whose browser follows the way back. */
const withUser = async (context?: TestContext) => {
  const world = await makeWorld(context)
  const user = {
    shown: [] as Array<string>,
    pasted: " the-code\n",
    answer: "code=the-code",
    strays: [] as Array<number>
  }
  const browse = async (url: string) => {
    const query = new URL(url).searchParams
    world.server.challenge ??= query.get("code_challenge")
    const back = (query.get("redirect_uri") ?? query.get("callback_url"))?.replace("localhost", "127.0.0.1")
    if (back === undefined) return
    for (const stray of [`${back}x?code=stray`, `${new URL(back).origin}/auth/callback?code=stray&state=guess`]) {
      user.strays.push((await fetch(stray)).status)
    }
    await (await fetch(`${back}?${user.answer}&state=${query.get("state")}`)).text()
  }
  const ui: LoginUi = {
    notice: (text) => Effect.sync(() => void user.shown.push(text)),
    show: ({ url, code }) => Effect.promise(() => (user.shown.push(code ?? url), browse(url))),
    askCode: Effect.sync(() => user.pasted)
  }
  const signingIn = (provider: string, options?: Partial<LoginOptions>) =>
    login(provider, ui, { home: world.home, env: { HOME: world.home }, ...options })
  return { ...world, user, signingIn }
}

describe.concurrent("a login by device code", () => {
  it.for(["nous", "xai-oauth", "openai-codex", "minimax-oauth", "copilot"])(
    "to %s is saved, used and renewed",
    async (provider, context) => {
      const { run, signingIn, first, user, server } = await withUser(context)
      const summary = await run(signingIn(provider))
      expect(summary).toMatchObject({ provider, type: "login", status: "ready" })
      expect(summary.expiresAt).toBeGreaterThan(Date.now() + 1_000_000)
      expect(summary.expiresAt).toBeLessThan(Date.now() + 3_601_000)
      expect(user.shown).toContain("ABCD-1234")

      const credential = await first(provider)
      const granted = await run(grant(credential))
      const renewed = await run(renew(credential, granted))
      expect([granted, renewed].map(tokenOf)).toEqual(server.issued)
      expect((await first(provider)).id).toBe(credential.id)
      for (const { headers } of server.seen) expect(headers["user-agent"]).toMatch(/^locum\//)
    }
  )

  it.for(["nous", "openai-codex"])("to %s replaces the last one", async (provider, context) => {
    const { run, signingIn, home, first, server } = await withUser(context)
    await run(Effect.andThen(signingIn(provider), signingIn(provider)))
    expect((await run(list(home))).credentials).toHaveLength(1)
    expect(await run(token(await first(provider)))).toBe(server.issued[1])
  })

  it("stays with MiniMax's service in China", async (context) => {
    const { run, signingIn, first, server } = await withUser(context)
    await run(signingIn("minimax-oauth", { region: "cn" }))
    const credential = await first("minimax-oauth")
    const renewed = await run(Effect.flatMap(grant(credential), (old) => renew(credential, old)))
    expect(renewed?.moved?.to).toBe("https://api.minimaxi.com/anthropic")
    expect(server.seen.filter(({ to }) => !to.startsWith("api.minimaxi.com/"))).toEqual([])
  })

  it("waits out an outage", async (context) => {
    const { run, signingIn, server } = await withUser(context)
    server.before = () => (server.seen.length === 2 ? [502, "<html>"] : undefined)
    expect(await run(signingIn("nous"))).toMatchObject({ status: "ready" })
  })

  it("saves nothing when it is declined, and names the supported route", async (context) => {
    const { run, signingIn, server, home } = await withUser(context)
    server.before = ({ fields }) => (fields.device_code ? [200, { error: "access_denied" }] : undefined)
    expect((await run(Effect.flip(signingIn("copilot")))).message).toMatch(/access_denied.*copilot-acp/)
    expect((await run(list(home))).credentials).toEqual([])
  })

  it("ends when the code expires", async (context) => {
    const { run, signingIn, server } = await withUser(context)
    const page = { device_code: "d", user_code: "u", verification_uri: "https://vendor.example", expires_in: 0.05 }
    server.before = () => [200, page]
    expect((await run(Effect.flip(signingIn("nous")))).message).toContain("not approved in time")
  })

  it.for([{ verification_uri: "file:///tmp/page" }, { user_code: "\u001b[2J" }])(
    "shows nothing of a reply with %j",
    async (odd, context) => {
      const { run, signingIn, server, user } = await withUser(context)
      server.before = () => [200, { device_code: "d", user_code: "u", verification_uri: "https://v.example", ...odd }]
      expect(await run(Effect.flip(signingIn("nous")))).toMatchObject({ _tag: "LoginError" })
      expect(user.shown).toEqual([])
    }
  )
})

describe("a login in the browser", () => {
  it("to Codex ignores stray requests, and gives the account's headers", async () => {
    const { run, signingIn, first, user } = await withUser()
    await run(signingIn("openai-codex", { browser: true }))
    expect(user.strays).toEqual([404, 404])
    expect((await run(grant(await first("openai-codex")))).headers).toEqual({
      "chatgpt-account-id": "workspace-1",
      "x-openai-internal-codex-residency": "eu"
    })
  })

  it("to Codex uses a device code when the port is taken", async () => {
    const { run, signingIn, user } = await withUser()
    const squatter = createServer().listen(1455, "127.0.0.1")
    onTestFinished(() => void squatter.close())
    await once(squatter, "listening")
    await run(signingIn("openai-codex", { browser: true }))
    expect(user.shown).toEqual(["ABCD-1234"])
  })

  it.each([true, false])("to OpenRouter ends in a key, with browser: %s", async (browser) => {
    const { run, signingIn, first } = await withUser()
    expect(await run(signingIn("openrouter", { browser }))).toMatchObject({ type: "key" })
    expect(await run(token(await first("openrouter")))).toBe("sk-or-new")
  })

  it("says so when it is declined, or the pasted code is wrong", async () => {
    const { run, signingIn, user } = await withUser()
    Object.assign(user, { answer: "error=access_denied", pasted: "typo" })
    expect((await run(Effect.flip(signingIn("openrouter")))).message).toContain("declined")
    expect((await run(Effect.flip(signingIn("openrouter", { browser: false })))).message).toContain("code is wrong")
  })

  it("does not start if the result could not be saved", async () => {
    const { run, signingIn, store, user } = await withUser()
    writeFileSync(store, "{")
    expect(await run(Effect.flip(signingIn("openrouter")))).toMatchObject({ reason: "damaged" })
    expect(user.shown).toEqual([])
  })
})

it("knows which providers have a login", async () => {
  const { run, signingIn } = await withUser()
  expect(await run(Effect.flip(signingIn("deepseek")))).toMatchObject({ _tag: "ConfigError" })
  expect(loginSupport.filter(({ notice }) => notice).map((each) => [each.provider, each.borrowedFrom])).toEqual([
    ["anthropic", "Claude Code"],
    ["copilot", undefined],
    ["google-gemini-cli", "Gemini CLI"],
    ["qwen-oauth", "Qwen CLI"]
  ])
})

describe("a borrowed login", () => {
  const claude = (n: number, expiresAt: unknown) => ({
    claudeAiOauth: { accessToken: `access-${n}`, refreshToken: `refresh-${n}`, expiresAt, scopes: ["user:inference"] },
    mcpOAuth: { other: "kept" }
  })
  const flat = (n: number, expiry_date: unknown) => ({
    access_token: `access-${n}`,
    refresh_token: `refresh-${n}`,
    expiry_date,
    token_type: "Bearer"
  })
  const owners = {
    anthropic: { path: ".claude/.credentials.json", contents: claude },
    "qwen-oauth": { path: ".qwen/oauth_creds.json", contents: flat },
    "google-gemini-cli": { path: ".gemini/oauth_creds.json", contents: flat }
  }

  const withOwner = async (provider: keyof typeof owners, expiresAt = 1) => {
    const world = await withUser()
    const file = join(world.home, owners[provider].path)
    const ownerWrites = (n: number, expiry: number) =>
      writeFileSync(file, JSON.stringify(owners[provider].contents(n, expiry)), { mode: 0o640 })
    mkdirSync(dirname(file))
    ownerWrites(0, expiresAt)
    const adopt = () => world.run(world.signingIn(provider)).then(() => world.first(provider))
    return { ...world, file, ownerWrites, adopt }
  }

  it("is used only once adopted, with a notice, and is not copied", async () => {
    const { run, home, adopt, user, saved } = await withOwner("anthropic", 0)
    expect((await run(readStored(home))).pool("anthropic")).toEqual([])
    const credential = await adopt()
    expect(user.shown).toEqual([expect.stringContaining("ANTHROPIC_API_KEY")])
    expect(credential).toMatchObject({ borrowed: true, hint: expect.stringContaining("API key") })
    expect(await run(grant(credential))).toMatchObject({ bearer: true })
    expect(saved()).not.toMatch(/access-0|refresh-0/)
  })

  it.each(["anthropic", "qwen-oauth", "google-gemini-cli"] as const)(
    "of %s is refreshed into its owner's file, which keeps the rest",
    async (provider) => {
      const { run, adopt, file } = await withOwner(provider)
      const { mode } = statSync(file)
      const env = { LOCUM_GEMINI_CLIENT_ID: "id", LOCUM_GEMINI_CLIENT_SECRET: "the-secret" }
      expect(await run(token(await adopt(), env))).toBe("access-1")
      expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(owners[provider].contents(1, expect.any(Number)))
      expect(statSync(file).mode).toBe(mode)
    }
  )

  it("follows its owner's own refresh", async () => {
    const { run, adopt, ownerWrites, server } = await withOwner("anthropic", Date.now() + 600_000)
    const call = token(await adopt())
    const ownerRefreshes = Effect.sync(() => ownerWrites(10, Date.now() + 600_000))
    expect(await run(Effect.all([call, call, Effect.andThen(ownerRefreshes, call)]))).toEqual([
      "access-0",
      "access-0",
      "access-10"
    ])
    expect(server.seen).toEqual([])
  })

  it("takes the owner's token after losing a race with it", async () => {
    const { run, adopt, ownerWrites, server } = await withOwner("qwen-oauth")
    server.before = () => (ownerWrites(10, Date.now() + 600_000), [400, { error: "invalid_grant" }])
    expect(await run(token(await adopt()))).toBe("access-10")
  })

  it("of the Gemini CLI, with no client secret, serves while it lasts and then asks for that CLI", async () => {
    const { run, adopt, ownerWrites, server } = await withOwner("google-gemini-cli", Date.now() + 60_000)
    const credential = await adopt()
    expect(await run(token(credential))).toBe("access-0")
    ownerWrites(0, 1)
    const failure = await run(Effect.flip(token(credential)))
    expect(failure).toMatchObject({ kind: "auth", message: expect.stringMatching(/Run `gemini`.*API key/) })
    expect(server.seen).toEqual([])
  })

  describe("of the Gemini CLI names a project", () => {
    const withProjects = async () => {
      const world = await withOwner("google-gemini-cli", Date.now() + 600_000)
      const credential = await world.adopt()
      const sent = (body: object, env = {}) =>
        Effect.gen(function* () {
          const { sign = Effect.succeed } = yield* grant(credential, env)
          const headers = { authorization: "Bearer access-0" }
          const request = yield* sign({ method: "POST", url: "", headers, body: Buffer.from(JSON.stringify(body)) })
          return JSON.parse(String(request.body))
        })
      return { ...world, sent }
    }

    it("that is the entry's, else a variable's, else the account's, which is asked for once", async () => {
      const { run, sent, server } = await withProjects()
      server.before = () => [200, { cloudaicompanionProject: "account" }]
      const env = { GOOGLE_CLOUD_PROJECT: "variable" }
      expect(await run(Effect.all([sent({ project: "entry" }, env), sent({}, env), sent({ a: 1 }), sent({})]))).toEqual(
        [{ project: "entry" }, { project: "variable" }, { project: "account", a: 1 }, { project: "account" }]
      )
      expect(server.seen).toMatchObject([
        { to: "cloudcode-pa.googleapis.com/v1internal:loadCodeAssist", headers: { authorization: "Bearer access-0" } }
      ])
    })

    it.each([
      [200, "auth", /GOOGLE_CLOUD_PROJECT/],
      [503, "transient", /503/]
    ])("or fails, if a %i names none, as %s", async (status, kind, message) => {
      const { run, sent, server } = await withProjects()
      server.before = () => [status, {}]
      expect(await run(Effect.flip(sent({})))).toMatchObject({ kind, message: expect.stringMatching(message) })
    })
  })

  it("leaves its owner signed in at a logout", async () => {
    const { run, adopt, home, file } = await withOwner("anthropic")
    await adopt()
    expect(await run(logout(home, "anthropic"))).toMatchObject([{ type: "borrowed", status: "refreshable" }])
    expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(claude(0, 1))
  })

  it("cannot be adopted before its owner has signed in", async () => {
    const { run, signingIn } = await withUser()
    expect((await run(Effect.flip(signingIn("qwen-oauth")))).message).toContain("Run `qwen` and sign in first")
  })
})
