import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/testing/TestClock"
import { writeFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { userAgent } from "../../src/core/version.ts"
import { baseUrlUnder } from "../../src/credentials/credential.ts"
import { exchangedCredential, keyCredential } from "../../src/credentials/describe.ts"
import { logout } from "../../src/credentials/manage.ts"
import { grant, renew, times, token, tokenOf } from "./runtime.ts"
import type { Answer } from "./token-server.ts"
import { gate, makeWorld } from "./world.ts"

const inMinutes = (minutes: number) => Date.now() + minutes * 60_000

describe("refreshing a login", () => {
  it.each(["nous", "openai-codex", "minimax-oauth", "xai-oauth"])(
    "happens once for fifty calls on %s",
    async (name) => {
      const { signIn, run, server, refreshed, saved } = await makeWorld()
      const credential = await signIn(name)
      expect(new Set(await run(times(50, token(credential))))).toEqual(new Set(server.issued))
      expect([server.refreshes, refreshed]).toEqual([1, [credential.id]])
      expect(saved()).toContain("refresh-1")
    }
  )

  it("does not happen while the token has long to live", async () => {
    const { signIn, run, server } = await makeWorld()
    expect(await run(token(await signIn("nous", inMinutes(10))))).toBe("access-0")
    expect(server.seen).toEqual([])
  })

  it("happens before the token expires", async () => {
    const { signIn, run, saved } = await makeWorld()
    const credential = await signIn("nous", 60_000)
    expect(await run(Effect.provide(token(credential), TestClock.layer()))).toBe("access-1")
    expect(saved()).toContain("refresh-1")
  })

  it("is not repeated on every call for a token with a short life", async () => {
    const { signIn, run, server } = await makeWorld()
    server.extra = { expires_in: "100" }
    const call = token(await signIn())
    expect(await run(Effect.all([call, call, call]))).toEqual(Array(3).fill("access-1"))
  })

  it("happens once for many 401s on one token, however late they come", async () => {
    const { signIn, run, server } = await makeWorld()
    const credential = await signIn("nous", inMinutes(10))
    const renewed = await run(
      Effect.gen(function* () {
        const again = renew(credential, yield* grant(credential))
        return [...(yield* times(10, again)), yield* again]
      })
    )
    expect(renewed.map(tokenOf)).toEqual(Array(11).fill("access-1"))
    expect(server.refreshes).toBe(1)
  })

  it("keeps the refresh token when the reply has no new one", async () => {
    const { signIn, run, server, saved } = await makeWorld()
    server.extra = { refresh_token: null, expires_in: { odd: true } }
    expect(await run(token(await signIn()))).toBe("access-1")
    expect(saved()).toContain("refresh-0")
  })

  it("ends in a running process at a logout", async () => {
    const { signIn, run, home } = await makeWorld()
    const call = token(await signIn("nous", inMinutes(10)))
    const [, , , failure] = await run(Effect.all([call, call, logout(home, "nous"), Effect.flip(call)]))
    expect(failure).toMatchObject({ kind: "auth", message: expect.stringContaining("locum auth add nous") })
  })
})

describe("a rotated token", () => {
  const slowReply = async () => {
    const world = await makeWorld()
    const [spent, reply] = [gate(), gate()]
    world.server.after = () => (spent.open(), reply.opened)
    return { ...world, credential: await world.signIn(), spent: Effect.promise(() => spent.opened), reply }
  }

  it("is saved although the caller was interrupted and the program is ending", async () => {
    const { run, credential, spent, reply, saved } = await slowReply()
    await run(
      Effect.gen(function* () {
        const caller = yield* Effect.forkChild(token(credential))
        yield* spent
        yield* Fiber.interrupt(caller)
        setTimeout(reply.open, 50)
      })
    )
    expect(saved()).toContain("refresh-1")
  })

  it("is saved although it came after the caller gave up", async () => {
    const { run, credential, spent, reply, saved } = await slowReply()
    const failure = await run(
      Effect.gen(function* () {
        yield* TestClock.setTime(1000)
        const caller = yield* Effect.forkChild(Effect.flip(token(credential)))
        yield* spent
        yield* TestClock.adjust("90 seconds")
        reply.open()
        return yield* Fiber.join(caller)
      }).pipe(Effect.provide(TestClock.layer()))
    )
    expect(failure).toMatchObject({ kind: "transient", cause: "timeout" })
    expect(saved()).toContain("refresh-1")
  })

  it("does not bring back a login that was removed meanwhile", async () => {
    const { run, credential, spent, reply, saved, home } = await slowReply()
    const signOut = Effect.all([spent, logout(home, "nous"), Effect.sync(reply.open)])
    await run(Effect.all([token(credential), signOut], { concurrency: 2 }))
    expect(JSON.parse(saved()).credentials).toEqual([])
  })

  it("is kept in memory while it cannot be saved, and no other process spends the old one", async () => {
    const { signIn, run, server, store, saved } = await makeWorld()
    const credential = await signIn()
    const whole = saved()
    server.after = () => writeFileSync(store, "{")
    const tokens = await run(
      Effect.gen(function* () {
        const [first, second] = [yield* token(credential), yield* token(credential)]
        writeFileSync(store, whole)
        return [first, second, yield* Effect.promise(() => run(token(credential)))]
      })
    )
    expect(tokens).toEqual(Array(3).fill("access-1"))
    expect(server.refreshes).toBe(1)
    expect(saved()).toContain("refresh-1")
  })
})

describe("a failed refresh", () => {
  const outages: ReadonlyArray<Answer> = [
    [503, { error: "invalid_grant" }],
    [429, { error: { code: "rate_limit_exceeded" } }],
    [403, "<html>Just a moment...</html>"],
    [200, "<html>Sign in to the Wi-Fi</html>"],
    [200, {}],
    [400, { error: "temporarily_unavailable" }],
    [302, "", { location: "/elsewhere" }]
  ]

  it.for(outages)("with %i %j is transient and changes nothing", async (answer) => {
    const { signIn, run, server, saved } = await makeWorld()
    const credential = await signIn("openai-codex")
    const before = saved()
    server.before = () => answer
    expect(await run(Effect.flip(token(credential)))).toMatchObject({ kind: "transient" })
    expect(saved()).toBe(before)
    server.before = () => {}
    expect(await run(token(credential))).toBe(server.issued[0])
  })

  it("is transient when the connection fails", async () => {
    const { signIn, run, server } = await makeWorld()
    server.before = () => server.stop()
    expect(await run(Effect.flip(token(await signIn())))).toMatchObject({ kind: "transient" })
  })

  it("leaves a valid token in use, and is not tried again at once", async () => {
    const { signIn, run, server } = await makeWorld()
    server.before = () => [503, ""]
    const call = token(await signIn("nous", 60_000))
    expect(await run(Effect.provide(Effect.all([call, call, call]), TestClock.layer()))).toEqual(
      Array(3).fill("access-0")
    )
    expect(server.seen).toHaveLength(1)
  })

  it("asks for a new login after a definite rejection, quotes no token and deletes nothing", async () => {
    const { signIn, run, server, saved } = await makeWorld()
    server.live.clear()
    const failure = await run(Effect.flip(token(await signIn())))
    expect(failure.kind).toBe("auth")
    expect(failure.message).toMatch(/invalid_grant.*locum auth add nous --type oauth/)
    expect(failure.message).not.toContain("refresh-0")
    expect(saved()).toContain("refresh-0")
  })
})

describe("an address from the network", () => {
  it.each([
    ["https://inference-api.nousresearch.com/v2/", "https://inference-api.nousresearch.com/v2"],
    ["https://inference-api.nousresearch.com.other.example/v1", undefined],
    ["https://inference-api.nousresearch.com@other.example/v1", undefined],
    ["http://inference-api.nousresearch.com/v1", undefined],
    ["not a URL", undefined]
  ])("%s gives the base URL %s", async (inference_base_url, expected) => {
    const { signIn, run, server } = await makeWorld()
    server.extra = { inference_base_url }
    expect((await run(grant(await signIn()))).moved?.to).toBe(expected)
  })

  it("replaces the stock base URL, and not the user's own", async () => {
    const { signIn, run, server } = await makeWorld()
    const at = (path: string) => `https://inference-api.nousresearch.com/${path}`
    server.extra = { inference_base_url: at("v2") }
    const granted = await run(grant(await signIn()))
    expect([at("v1"), at("mine")].map((url) => baseUrlUnder(granted, url))).toEqual([at("v2"), at("mine")])
  })

  it("gets no refresh token unless it is the vendor's", async () => {
    const { signIn, run, server } = await makeWorld()
    server.before = () => [200, { token_endpoint: "https://auth.x.ai.other.example/token" }]
    expect(await run(Effect.flip(token(await signIn("xai-oauth"))))).toMatchObject({ kind: "transient" })
    expect(server.seen.map(({ to }) => to)).toEqual(["auth.x.ai/.well-known/openid-configuration"])
  })
})

describe("a GitHub token for Copilot", () => {
  const github = (secret: string) => exchangedCredential("copilot", keyCredential(secret, "GH_TOKEN"))

  it("is exchanged once, under Locum's own name", async () => {
    const { run, server } = await makeWorld()
    const grants = await run(times(20, grant(github("ghu_github"))))
    expect(new Set(grants.map(tokenOf))).toEqual(new Set(server.issued))
    expect(grants[0]?.moved?.to).toBe("https://api.individual.githubcopilot.com")
    expect(server.seen).toHaveLength(1)
    expect(server.seen[0]?.headers["user-agent"]).toMatch(/^locum\//)
    expect(server.seen[0]?.headers).not.toHaveProperty("editor-version")
  })

  it("names Locum as the client of each call", async () => {
    const { run } = await makeWorld()
    expect((await run(grant(github("ghu_github")))).headers).toEqual({ "editor-version": userAgent })
  })

  it("is exchanged again when GitHub says to, whatever the time of expiry", async () => {
    const { run, server } = await makeWorld()
    server.extra = { refresh_in: 0 }
    const call = token(github("ghu_github"))
    expect(new Set(await run(Effect.all([call, call]))).size).toBe(2)
  })

  it("names the supported route when it is refused", async () => {
    const { run } = await makeWorld()
    const failure = await run(Effect.flip(grant(github("ghp_classic"))))
    expect(failure).toMatchObject({ kind: "auth", message: expect.stringMatching(/GH_TOKEN.*copilot-acp/) })
  })

  it("is not blamed for GitHub's throttle", async () => {
    const { run, server } = await makeWorld()
    server.before = () => [403, { message: "API rate limit exceeded" }, { "x-ratelimit-remaining": "0" }]
    expect(await run(Effect.flip(grant(github("ghu_github"))))).toMatchObject({ kind: "transient" })
  })
})

it("sends an Anthropic OAuth token as one, wherever it was given", async () => {
  const { run } = await makeWorld()
  const granted = (secret: string) => run(grant(keyCredential(secret, "ANTHROPIC_API_KEY")))
  expect(await granted("sk-ant-oat01-x")).toMatchObject({
    bearer: true,
    headers: { "anthropic-beta": "oauth-2025-04-20" }
  })
  expect(await granted("sk-ant-api03-x")).toMatchObject({ bearer: undefined, headers: undefined })
})
