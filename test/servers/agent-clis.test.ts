import { spawn } from "node:child_process"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { type Answer, type Protocol, Step } from "../../src/testing/index.ts"
import { chainOf, fake, limited, scratchFolder, startGateway, TOKEN } from "../gateway/harness.ts"

/** `.ci/run` installs both here. */
const installed = (path: string) => fileURLToPath(new URL(`../../.servers/clis/node_modules/${path}`, import.meta.url))

/** Runs a CLI that sees nothing of this machine's own settings. */
const run = async (home: string, script: string, args: Array<string>, env: Record<string, string>) => {
  const child = spawn(process.execPath, [installed(script), ...args], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: 90_000
  })
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")])
  expect(code, stderr + stdout).toBe(0)
  return stdout.trim()
}

/** The primary asks for a tool and then fails, so the backup must take over in the middle of the turn. */
const failingOver = async (first: Protocol, second: Protocol, toolCalls: Answer["toolCalls"], own = {}) => {
  const primary = await fake([Step.answer({ reasoning: "Let me look.", toolCalls }), limited])
  const backup = await fake(Step.answer({ reasoning: "Now I know.", text: ["From the ", "backup."] }))
  const { url } = await startGateway({ config: chainOf({ ...primary.entry(first), ...own }, backup.entry(second)) })
  const sentToBackup = () => {
    expect([...primary.requests, ...backup.requests].map(({ rejection }) => rejection)).toEqual(
      Array(3).fill(undefined)
    )
    return JSON.stringify(backup.requests[0]?.body)
  }
  return { url, primary, sentToBackup }
}

it.each<[Protocol, Protocol]>([
  ["anthropic_messages", "chat_completions"],
  ["gemini_native", "codex_responses"],
  ["codex_responses", "bedrock_converse"]
])("Claude Code finishes a turn that moves from %s to %s", async (first, second) => {
  const home = scratchFolder()
  const file_path = join(home, "note.txt")
  writeFileSync(file_path, "The note says quince.")
  const { url, sentToBackup } = await failingOver(first, second, [{ name: "Read", arguments: { file_path } }])

  const answer = await run(home, "@anthropic-ai/claude-code/cli-wrapper.cjs", ["-p", "Read the note."], {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_AUTH_TOKEN: TOKEN,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1"
  })

  expect(answer).toBe("From the backup.")
  expect(sentToBackup()).toContain("The note says quince.")
})

const codexConfig = (url: string) => `
model_provider = "locum"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, remote_plugin = false, apps = false }

[model_providers.locum]
name = "Locum"
base_url = "${url}/v1"
env_key = "LOCUM_GATEWAY_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 1
`

const calculate = { name: "exec", arguments: { input: "text('The sum is ' + (40 + 2))" } }
const readGoal = { name: "goals__get_goal", arguments: {} }

const runCodex = (url: string, flags: Array<string>) => {
  const home = scratchFolder()
  writeFileSync(join(home, "config.toml"), codexConfig(url))
  return run(home, "@openai/codex/bin/codex.js", ["exec", "--skip-git-repo-check", ...flags, "Go on."], {
    CODEX_HOME: home,
    LOCUM_GATEWAY_KEY: TOKEN
  })
}

it.each<[string, Protocol, Protocol, Array<string>, Answer["toolCalls"], RegExp]>([
  ["a custom tool", "gemini_native", "anthropic_messages", [], [calculate], /The sum is 42/],
  ["a custom tool", "codex_responses", "bedrock_converse", [], [calculate], /The sum is 42/],
  ["a namespaced tool", "anthropic_messages", "chat_completions", ["--model", "main"], [readGoal], /\\"goal\\":null/]
])("Codex runs %s in a turn that moves from %s to %s", async (_, first, second, flags, toolCalls, result) => {
  const { url, sentToBackup } = await failingOver(first, second, toolCalls)
  expect(await runCodex(url, flags)).toBe("From the backup.")
  expect(sentToBackup()).toMatch(result)
})

it.each<[string, Array<string>, Answer["toolCalls"], RegExp]>([
  [
    "custom",
    [],
    [calculate],
    /"additional_tools".*"grammar".*"custom_tool_call".*"custom_tool_call_output".*The sum is 42/
  ],
  ["namespaced", ["--model", "main"], [readGoal], /"name":"get_goal","namespace":"goals".*"type":"namespace"/]
])("Codex's %s tools reach OpenAI as they came, and its backup as functions", async (_, flags, toolCalls, sent) => {
  const openai = { provider: "openai", model: "gpt-5.5" }
  const { url, primary, sentToBackup } = await failingOver("codex_responses", "codex_responses", toolCalls, openai)
  expect(await runCodex(url, flags)).toBe("From the backup.")
  expect(JSON.stringify(primary.requests[1]?.body)).toMatch(sent)
  expect(sentToBackup()).not.toMatch(/"type":"(custom|namespace|additional_tools)/)
})
