// A small ACP agent. Its first argument is a JSON script; it logs what it sees, a JSON line each, to `script.log`.
import * as acp from "@agentclientprotocol/sdk"
import { spawn } from "node:child_process"
import { appendFileSync, readdirSync } from "node:fs"
import { Readable, Writable } from "node:stream"

const script = process.argv[2] ? JSON.parse(process.argv[2]) : { say: ["Hello"] }
const log = (entry) => script.log && appendFileSync(script.log, `${JSON.stringify(entry)}\n`)
const { agent, client } = acp.methods
const select = (category, values) => ({
  id: category,
  name: category,
  category,
  type: "select",
  currentValue: values[0],
  options: values.map((value) => ({ value, name: value }))
})
const configOptions = [select("model", ["small", "large"]), select("thought_level", ["low", "high"])]
const cancelled = new AbortController()

log({ pid: process.pid, env: process.env, args: process.argv.slice(3) })
if (script.stubborn) {
  process.on("SIGTERM", () => {})
  log({ helper: spawn(process.execPath, ["-e", "setTimeout(() => {}, 20000)"], { stdio: "inherit" }).pid })
}

acp
  .agent({ name: "test" })
  .onRequest(agent.initialize, ({ params }) => {
    log({ hello: params })
    return { protocolVersion: script.version ?? 1, agentCapabilities: { promptCapabilities: script.takes ?? {} } }
  })
  .onRequest(agent.session.new, ({ params }) => {
    if (script.loggedOut) throw acp.RequestError.authRequired()
    log({ cwd: params.cwd, files: readdirSync(params.cwd) })
    return { sessionId: "s", configOptions }
  })
  .onRequest(agent.session.setConfigOption, ({ params }) => {
    log({ [params.configId]: params.value })
    return { configOptions }
  })
  .onNotification(agent.session.cancel, () => {
    log({ cancelled: true })
    if (!script.stubborn) cancelled.abort()
  })
  .onRequest(agent.session.prompt, async ({ params: { sessionId, prompt }, client: peer }) => {
    log({ prompt })
    const update = (update) => peer.notify(client.session.update, { sessionId, update })
    const say = (sessionUpdate, text) => update({ sessionUpdate, content: { type: "text", text } })
    if (script.pry) {
      const options = script.pry.map((kind) => ({ optionId: kind, name: kind, kind }))
      const toolCall = { toolCallId: "t" }
      log({ permission: await peer.request(client.session.requestPermission, { sessionId, toolCall, options }) })
      const refused = (request) => request.catch((error) => error.code)
      log({ read: await refused(peer.request(client.fs.readTextFile, { sessionId, path: script.log })) })
      log({ write: await refused(peer.request(client.fs.writeTextFile, { sessionId, path: script.log, content: "" })) })
    }
    for (const text of script.think ?? []) await say("agent_thought_chunk", text)
    for (const text of script.say ?? []) await say("agent_message_chunk", text)
    if (script.cost) await update({ sessionUpdate: "usage_update", used: 1, size: 2, cost: script.cost })
    if (script.crash) await new Promise(() => process.stderr.write(script.crash, () => process.exit(3)))
    if (script.error) throw new acp.RequestError(script.code ?? -32603, script.error)
    if (script.hang) {
      await new Promise((resume) => cancelled.signal.addEventListener("abort", resume))
      return { stopReason: "cancelled" }
    }
    return { stopReason: script.stop ?? "end_turn", usage: script.usage }
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)))
