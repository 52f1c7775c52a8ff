import { Step } from "locum/testing"
import { chmodSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { parse } from "yaml"
import { chainOf, fake, hello, scratchFolder, TOKEN } from "../gateway/harness.ts"
import { type Bundle, bundle, type Child, startChild } from "../support/child.ts"

let worker: Bundle
let cli: Bundle
beforeAll(async () => {
  worker = await bundle(new URL("worker.ts", import.meta.url))
  cli = await bundle(new URL("../../src/cli/main.ts", import.meta.url))
}, 120_000)
afterAll(() => [worker, cli].forEach(({ remove }) => remove()))

const notes = `${"# A comment that must survive.\n".repeat(2_000)}model: { provider: openrouter, default: main }\n`

const homeWith = (config: string) => {
  const home = scratchFolder()
  writeFileSync(join(home, "config.yaml"), config)
  return { home, read: (name: string) => readFileSync(join(home, name), "utf8") }
}

const kill = async ({ process, exited }: Child) => {
  process.kill("SIGKILL")
  await exited
}

/** Spares the test the seconds for which a dead process's locks still look alive. */
const ageLocks = (home: string) => {
  for (const name of readdirSync(home)) if (name.endsWith(".lock")) utimesSync(join(home, name), 1, 1)
}

describe("kill -9 during writes", { timeout: 120_000 }, () => {
  const files = {
    config: [
      "config.yaml",
      (text: string) => parse(text).fallback_providers.map(({ model }: { model: string }) => model)
    ],
    health: ["locum-health.json", (text: string) => JSON.parse(text).benches.map(({ key }: { key: string }) => key)]
  } as const

  it.each(["config", "health"] as const)("leaves the %s whole, with every change that was confirmed", async (job) => {
    const [file, namesIn] = files[job]
    const { home, read } = homeWith(notes)
    const confirmed: Array<string> = []
    for (let round = 0; round < 4; round++) {
      const writer = startChild(worker, [home, job, `round${round}`])
      confirmed.push(await writer.line(), await writer.line())
      // Each time that it is frozen, the file is as a kill at that moment would leave it.
      for (let moment = 0; moment < 25; moment++) {
        writer.process.kill("SIGCONT")
        await sleep(moment % 5)
        writer.process.kill("SIGSTOP")
        expect(read(file)).toMatch(job === "config" ? /model: round\d-\d+ ?\}?\n$/ : /\}\]\}$/)
      }
      await kill(writer)

      expect(namesIn(read(file))).toEqual(expect.arrayContaining(confirmed))
      expect(read("config.yaml").startsWith(notes)).toBe(true)
      ageLocks(home)
    }
  })
})

describe("the lock of a killed holder", { timeout: 120_000 }, () => {
  const startWaiters = async (home: string) => {
    const waiters = Array.from({ length: 5 }, (_, n) => startChild(worker, [home, "turns", `own-${n}`]))
    await Promise.all(waiters.map((waiter) => waiter.line()))
    return async () => {
      for (const waiter of waiters) waiter.process.stdin.write("\n")
      expect(await Promise.all(waiters.map((waiter) => waiter.line()))).toEqual(Array(5).fill("alone"))
    }
  }

  it("passes to one waiter at a time", async () => {
    const home = scratchFolder()
    const holder = startChild(worker, [home, "hold"])
    const [takeTurns] = await Promise.all([startWaiters(home), holder.line()])
    await Promise.all([takeTurns(), kill(holder)])
  })

  it("does so too when all of them find at once that it is dead", async () => {
    const home = scratchFolder()
    const takeTurns = await startWaiters(home)
    for (let round = 0; round < 15; round++) {
      mkdirSync(join(home, "shared.lock"))
      ageLocks(home)
      await takeTurns()
    }
  })
})

/** A home whose main model is spent, so that a call has health to write. */
const failingOver = async () => {
  const [primary, backup] = [await fake(Step.fail("capacity")), await fake("from the backup")]
  return { primary, ...homeWith(JSON.stringify(chainOf(primary.entry(), backup.entry()))) }
}

describe("a full disk", () => {
  it.each([0, 1, 100])(
    "leaves the config whole, and nothing beside it, with room for %i blocks",
    async (fileBlocks) => {
      const { home, read } = homeWith(notes)
      const writer = startChild(worker, [home, "config", "new"], { fileBlocks })
      expect(await writer.line()).toMatch(/^Could not write .*config\.yaml.*EFBIG/)
      await writer.exited
      expect(read("config.yaml")).toBe(notes)
      expect(readdirSync(home)).toEqual(["config.yaml"])
    }
  )

  it("does not stop calls, or their benches", async () => {
    const { home, primary } = await failingOver()
    const child = startChild(worker, [home, "ask"], { fileBlocks: 0 })
    expect([await child.line(), await child.line()]).toEqual(["from the backup", "from the backup"])
    expect([await child.exited, primary.count]).toEqual([{ code: 0, stderr: "" }, 1])
  })
})

describe("a read-only home", { timeout: 60_000 }, () => {
  const readOnly = async () => {
    const { home, primary } = await failingOver()
    chmodSync(join(home, "config.yaml"), 0o444)
    chmodSync(home, 0o555)
    onTestFinished(() => chmodSync(home, 0o700))
    const user = process.getuid?.() === 0 && { uid: 65534, gid: 65534 }
    return { home, primary, options: { ...user, cwd: home, env: { LOCUM_GATEWAY_KEY: TOKEN } } }
  }

  // A process that had waited for the lock would blame its holder instead.
  const refusedAtOnce = /Health is not being shared.*EACCES/s

  it("answers through the library, and remembers its benches", async () => {
    const { home, primary, options } = await readOnly()
    const child = startChild(worker, [home, "ask"], options)
    expect([await child.line(), await child.line()]).toEqual(["from the backup", "from the backup"])
    expect([await child.exited, primary.count]).toEqual([{ code: 0, stderr: "" }, 1])
  })

  it("answers through the CLI", async () => {
    const { home, options } = await readOnly()
    const child = startChild(cli, ["chat", "Hi", "--home", home], options)
    child.process.stdin.end()
    expect(await child.line()).toBe("from the backup")
    expect(await child.exited).toEqual({ code: 0, stderr: expect.stringMatching(refusedAtOnce) })
  })

  it("answers through the gateway, and remembers its benches", async () => {
    const { home, primary, options } = await readOnly()
    const child = startChild(cli, ["serve", "--port", "0", "--home", home], options)
    const url = await child.line()
    for (const _ of [1, 2]) {
      const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" }
      const reply = await fetch(`${url}/v1/chat/completions`, { method: "POST", headers, body: JSON.stringify(hello) })
      expect(await reply.text()).toContain("from the backup")
    }
    expect(primary.count).toBe(1)
  })
})
