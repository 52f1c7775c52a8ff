import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { inspect } from "node:util"
import { describe, expect, it } from "vitest"
import { keyCredential, noCredential } from "../../src/credentials/describe.ts"
import { addKey, list, logout, remove } from "../../src/credentials/manage.ts"
import { readStored } from "../../src/credentials/stored.ts"
import { grant, renew, token } from "./runtime.ts"
import { makeWorld } from "./world.ts"

const withKeys = async () => {
  const world = await makeWorld()
  const { run, home } = world
  return {
    ...world,
    adding: (key: string, label?: string) => addKey(home, "openai", Redacted.make(key), label),
    keys: (baseUrl?: string) =>
      run(
        Effect.flatMap(readStored(home), ({ pool }) => Effect.forEach(pool("openai", baseUrl), (each) => token(each)))
      ),
    hermesHas: (...openai: ReadonlyArray<unknown>) =>
      writeFileSync(join(home, "auth.json"), `\uFEFF${JSON.stringify({ credential_pool: { openai, odd: 1 } })}`)
  }
}

describe("the store", () => {
  it("opens format version 1, and shows none of its secrets", async () => {
    const { run, home, store, first } = await makeWorld()
    copyFileSync(new URL("fixtures/store-v1.json", import.meta.url), store)
    const listed = await run(list(home))
    expect(listed).toMatchObject({
      warnings: [],
      credentials: [
        { provider: "anthropic", type: "borrowed", status: "signed_out" },
        { provider: "nous", type: "login", status: "ready", expiresAt: 4102444800000 },
        { provider: "openrouter", type: "key", label: "work", index: 1 }
      ]
    })
    const credentials = [await first("openrouter"), await first("nous")]
    expect(await run(Effect.forEach(credentials, (each) => token(each)))).toEqual(["sk-or-made-up", "made-up-access"])
    expect(inspect([listed, credentials], { depth: null })).not.toContain("made-up")
  })

  it("is private, and keeps every key of many that are added at once", async () => {
    const { run, adding, keys, store, home } = await withKeys()
    const many = Array.from({ length: 12 }, (_, n) => `sk-${n}`)
    await run(Effect.forEach(many, (key) => adding(key), { concurrency: "unbounded" }))
    expect((await keys()).toSorted()).toEqual(many.toSorted())
    expect(statSync(store).mode & 0o777).toBe(0o600)
    expect(readdirSync(home)).toEqual(["locum-credentials.json"])
  })

  it("holds a key once, in its first place", async () => {
    const { run, adding, keys } = await withKeys()
    await run(Effect.all([adding("sk-a"), adding("sk-b"), adding(" sk-a\r\n", "renamed")]))
    expect(await keys()).toEqual(["sk-a", "sk-b"])
  })

  it.each([[""], ["sk two"], ["sk-\u200b1"], ["sk-1", ""], ["sk-1", "\u001b[2J"]])(
    "refuses the key %j with the label %j",
    async (key, label?: string) => {
      const { run, adding, home } = await withKeys()
      expect(await run(Effect.flip(adding(key, label)))).toMatchObject({ _tag: "ConfigError" })
      expect(readdirSync(home)).toEqual([])
    }
  )

  it.each([
    ['{"version":1,"credentials":[{"key":"sk-secret"', "is damaged"],
    ['{"version":1,"credentials":[{"key":"sk-secret"}]}', "is damaged"],
    ["", "is damaged"],
    ['{"version":2,"vault":"sk-secret"}', "Upgrade Locum"]
  ])("keeps and reports %j", async (text, problem) => {
    const { run, adding, home, store, saved, hermesHas, keys } = await withKeys()
    writeFileSync(store, text)
    hermesHas({ access_token: "sk-hermes" })
    const { warnings } = await run(readStored(home))
    expect(warnings).toEqual([expect.stringContaining(problem)])
    expect(warnings[0]).not.toContain("sk-secret")
    for (const change of [adding("sk-new"), remove(home, "openai", "1"), logout(home, "nous")]) {
      expect(await run(Effect.flip<unknown, unknown, never>(change))).toMatchObject({ reason: "damaged" })
    }
    expect([saved(), await keys()]).toEqual([text, ["sk-hermes"]])
  })

  it("removes by index, id or label, and never guesses", async () => {
    const { run, adding, home, keys } = await withKeys()
    const [, b] = await run(
      Effect.all([
        adding("sk-a"),
        adding("sk-b"),
        adding("sk-c", "old"),
        adding("sk-d", "twin"),
        adding("sk-e", "twin")
      ])
    )
    await run(Effect.forEach(["1", b.id.slice(0, 8), "old"], (target) => remove(home, "openai", target)))
    expect((await run(Effect.flip(remove(home, "openai", "twin")))).message).toContain("more than one")
    expect((await run(Effect.flip(remove(home, "openai", "9")))).message).toContain("no saved credential")
    expect(await run(logout(home, "openai"))).toEqual([])
    expect(await keys()).toEqual(["sk-d", "sk-e"])
  })
})

describe("Hermes's auth.json", () => {
  it("gives its keys after Locum's, by priority, and none of its logins", async () => {
    const { run, adding, keys, hermesHas } = await withKeys()
    hermesHas(
      { auth_type: "api_key", priority: 1, access_token: "sk-second" },
      { auth_type: "api_key", priority: 0, source: "manual", access_token: "sk-first" },
      { auth_type: "oauth", access_token: "a-login", refresh_token: "r" },
      { auth_type: "api_key", source: "env:OPENAI_API_KEY", access_token: "sk-old-copy" },
      { auth_type: "api_key", access_token: "sk-own" },
      { auth_type: "api_key", secret_fingerprint: "sha256:0" },
      null
    )
    await run(adding("sk-own"))
    expect(await keys()).toEqual(["sk-own", "sk-first", "sk-second"])
  })

  it("gives a key with a base URL for that origin alone", async () => {
    const { keys, hermesHas } = await withKeys()
    hermesHas({ access_token: "sk-proxy", base_url: "https://Proxy.example/v1" }, { access_token: "k", base_url: "?" })
    expect(await keys("https://proxy.example/openai")).toEqual(["sk-proxy"])
    for (const other of ["https://api.openai.com/v1", "http://proxy.example/v1", "https://proxy.example:8443", "?"]) {
      expect(await keys(other)).toEqual([])
    }
    expect(await keys()).toEqual([])
  })

  it("is never written", async () => {
    const { run, home, hermesHas } = await withKeys()
    hermesHas({ access_token: "sk-hermes", label: "main" })
    const before = readFileSync(join(home, "auth.json"))
    expect((await run(list(home))).credentials).toMatchObject([{ owner: "hermes", label: "main" }])
    expect((await run(Effect.flip(remove(home, "openai", "main")))).message).toContain("hermes auth remove")
    expect(readFileSync(join(home, "auth.json"))).toEqual(before)
  })

  it("is reported if it is damaged, and Locum's own keys still serve", async () => {
    const { run, home, adding, keys } = await withKeys()
    writeFileSync(join(home, "auth.json"), "{")
    await run(adding("sk-own"))
    expect((await run(readStored(home))).warnings).toEqual([expect.stringContaining("auth.json")])
    expect(await keys()).toEqual(["sk-own"])
  })
})

it("grants a key as it is, and cannot renew it", async () => {
  const { run } = await makeWorld()
  const key = keyCredential("sk-1", "a flag", { bearer: true })
  expect(await run(Effect.all([grant(key), renew(key, {}), grant(noCredential())]))).toEqual([
    { token: key.secret, bearer: true },
    undefined,
    {}
  ])
})
