import * as Schema from "effect/Schema"
import { readdirSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { builtIn } from "../../plugins/model-providers/index.ts"
import { isLoopback, isPrivate, ownsHost } from "../../src/providers/hosts.ts"
import { ProfileSchema } from "../../src/providers/profile-schema.ts"
import { makeRegistry } from "../../src/providers/registry.ts"

const registry = makeRegistry([])
const vendors = (url: string) => registry.vendorsOf(new URL(url)).map(({ name }) => name)

describe("the built-in profiles", () => {
  it("are one to a folder, and each would pass as a user's plugin", () => {
    const entries = readdirSync(new URL("../../plugins/model-providers", import.meta.url), { withFileTypes: true })
    const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name)
    expect(registry.all.map(({ name }) => name)).toEqual(folders.toSorted())
    for (const profile of builtIn) expect(Schema.decodeUnknownSync(ProfileSchema)(profile)).toEqual(profile)
  })

  it("share no name or alias", () => {
    const names = builtIn.flatMap(({ name, aliases = [] }) => [name, ...aliases])
    expect(names).toEqual([...new Set(names)])
  })

  it("have a default model, unless only the user can know one", () => {
    const without = builtIn.filter((profile) => !profile.local && profile.default_model === undefined)
    expect(without.map(({ name }) => name)).toEqual(["actual", "azure-foundry", "custom"])
  })

  it("never pose as another client", () => {
    const headers = builtIn.flatMap((profile) => Object.entries(profile.headers ?? {}).flat())
    expect(headers.join(" ")).not.toMatch(/user-?agent|editor|vscode|integration-id|hermes|qwencode|codex_cli/i)
  })

  it("keep local servers on loopback, with no variable of a hosted service", () => {
    const hosted = builtIn.flatMap((profile) => (profile.local ? [] : [profile.base_url_env, profile.env_vars].flat()))
    const local = builtIn.filter((profile) => profile.local)
    expect(local.map(({ name }) => name)).toEqual(["llamacpp", "lmstudio", "ollama", "vllm"])
    for (const { base_url = "", base_url_env, env_vars = [] } of local) {
      expect(isLoopback(new URL(base_url))).toBe(true)
      expect([base_url_env, ...env_vars].filter((name) => name !== undefined && hosted.includes(name))).toEqual([])
    }
  })

  it("give OpenAI's key to OpenAI alone", () => {
    const takers = builtIn.filter((profile) => profile.env_vars?.includes("OPENAI_API_KEY"))
    expect(takers.map(({ name }) => name)).toEqual(["openai"])
  })
})

describe("the registry", () => {
  it.each([
    ["OpenAI", "openai"],
    ["openai-api", "openai"],
    ["Google-AI-Studio", "gemini"],
    ["local", "custom"],
    ["llama.cpp", "llamacpp"],
    ["ollama", "ollama"],
    ["olama", undefined],
    ["constructor", undefined]
  ])("finds %s as %s", (given, name) => expect(registry.find(given)?.name).toBe(name))

  it.each([
    ["antropic", "anthropic"],
    ["OpenRotuer", "openrouter"],
    ["olama", "ollama"],
    ["cluade", "anthropic"],
    ["something-else", undefined],
    ["x".repeat(100_000), undefined]
  ])("suggests for misspelling %#", (given, name) => expect(registry.suggest(given)).toBe(name))

  it("lets a plugin replace a built-in, whose aliases follow and whose hosts do not", () => {
    const mine = { name: "Anthropic", base_url: "https://relay.example.com" }
    const replaced = makeRegistry([mine])
    expect([replaced.find("anthropic"), replaced.find("claude")]).toEqual([mine, mine])
    expect(replaced.all).toHaveLength(registry.all.length)
    expect(replaced.vendorsOf(new URL("https://api.anthropic.com"))).toEqual([])
  })

  it("prefers a name to an alias", () => {
    const mixed = makeRegistry([{ name: "claude" }, { name: "mine", aliases: ["openai"] }])
    expect([mixed.find("claude")?.name, mixed.find("openai")?.name]).toEqual(["claude", "openai"])
  })
})

describe("a vendor's hosts", () => {
  it.each([
    ["https://OpenRouter.AI/api/v1", "openrouter"],
    ["https://openrouter.ai.:443/api/v1", "openrouter"],
    ["http://openrouter.ai", "openrouter"],
    ["https://eu.api.openai.com/v1", "openai"],
    ["https://open.bigmodel.cn/api/paas/v4", "zai"],
    ["https://api.kimi.com/coding", "kimi-coding"],
    ["https://api.business.githubcopilot.com", "copilot"],
    ["https://bedrock-runtime.us-gov-west-1.amazonaws.com", "bedrock"],
    ["https://europe-west4-aiplatform.googleapis.com/v1", "vertex"]
  ])("include %s", (url, name) => expect(vendors(url)).toEqual([name]))

  it.each([
    "https://openrouter.ai.example.com",
    "https://proxy.example.com/openrouter.ai",
    "https://openrouter.ai@example.com",
    "https://notopenrouter.ai",
    "https://openrouterxai",
    "https://openrouter.ai:8443",
    "https://bedrock-runtime.s3.amazonaws.com",
    "https://bedrock-runtime.s3-us-west-2.amazonaws.com",
    "https://bedrock-runtime.s3-website-us-east-1.amazonaws.com",
    "https://bedrock-runtime.x.s3.us-east-1.amazonaws.com",
    "https://bedrock-runtime.execute-api.us-east-1.amazonaws.com",
    "https://us-east1-aiplatform.storage.googleapis.com",
    "https://mine.services.ai.azure.com/anthropic",
    "https://dashscope.oss-cn-beijing.aliyuncs.com",
    "http://127.0.0.1:11434/v1",
    "file:///"
  ])("exclude %s", (url) => expect(vendors(url)).toEqual([]))

  it.each([
    ["openrouter", "http://openrouter.ai", false],
    ["azure-foundry", "https://mine.openai.azure.com/openai/v1", true],
    ["azure-foundry", "https://openai.eastus.cloudapp.azure.com", false]
  ])("may take the key of %s at %s: %s", (name, url, owned) =>
    expect(ownsHost(registry.find(name) ?? expect.fail(name), new URL(url))).toBe(owned)
  )

  it("tell two ports of one machine apart", () => {
    const profile = { name: "mine", base_url: "http://127.0.0.1:4000/v1" }
    expect([4000, 4001].map((port) => ownsHost(profile, new URL(`http://127.0.0.1:${port}`)))).toEqual([true, false])
  })
})

describe("an address", () => {
  it.each([
    ["LOCALHOST", true, true],
    ["127.9.9.9", true, true],
    ["[::1]", true, true],
    ["[::ffff:127.0.0.1]", true, true],
    ["127.0.0.1.example.com", false, false],
    ["localhost.example.com", false, false],
    ["192.168.1.5", false, true],
    ["172.31.0.1", false, true],
    ["172.32.0.1", false, false],
    ["100.100.1.1", false, true],
    ["[fd00::1]", false, true],
    ["[2001:db8::1]", false, false],
    ["gpu-box", false, true],
    ["host.docker.internal", false, true]
  ])("%s: loopback %s, private %s", (host, loopback, secluded) => {
    const url = new URL(`http://${host}:8080`)
    expect([isLoopback(url), isPrivate(url)]).toEqual([loopback, secluded])
  })
})
