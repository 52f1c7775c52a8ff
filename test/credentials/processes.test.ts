import { chmodSync } from "node:fs"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { type Bundle, bundle, startChild } from "../support/child.ts"
import { token } from "./runtime.ts"
import { gate, makeWorld } from "./world.ts"

type World = Awaited<ReturnType<typeof makeWorld>>
type Options = Parameters<typeof startChild>[2]

let worker: Bundle
beforeAll(async () => {
  worker = await bundle(new URL("worker.ts", import.meta.url))
}, 60_000)
afterAll(() => worker.remove())

const start = ({ home, server }: World, job: ReadonlyArray<string>, options?: Options) =>
  startChild(worker, [home, server.origin, ...job], options)

const call = async (world: World, options?: Options) => {
  const child = start(world, ["calls", "1"], options)
  await child.line()
  child.process.stdin.end()
  return child
}

describe("processes that share a home", { timeout: 90_000 }, () => {
  it("make one refresh between eight of them with fifty calls each", async () => {
    const world = await makeWorld()
    await world.signIn()
    const children = Array.from({ length: 8 }, () => start(world, ["calls", "50"]))
    await Promise.all(children.map((child) => child.line()))
    // A slow reply gives every process time to find the token expired.
    world.server.after = () => new Promise((resume) => setTimeout(resume, 500))
    for (const child of children) child.process.stdin.end()

    expect(await Promise.all(children.map((child) => child.line()))).toEqual(Array(8).fill("access-1"))
    expect(world.server.refreshes).toBe(1)
    expect(world.saved()).toContain("refresh-1")
  })

  it("keep the login when the holder of the lock is killed", async () => {
    const world = await makeWorld()
    const credential = await world.signIn()
    const arrived = gate()
    world.server.before = () => new Promise(arrived.open)
    const holder = await call(world)
    await arrived.opened
    holder.process.kill("SIGKILL")
    await holder.exited
    world.server.before = () => {}

    expect(await world.run(token(credential))).toBe("access-1")
  })

  it("lose no saved key when they are killed while writing", async () => {
    const world = await makeWorld()
    await world.signIn()
    const writers = ["a", "b"].map((prefix) => start(world, ["add", prefix]))
    const confirmed = await Promise.all(
      writers.map(async (writer) => {
        const keys: Array<string> = []
        while (keys.length < 15) keys.push(await writer.line())
        writer.process.kill("SIGKILL")
        await writer.exited
        return keys
      })
    )

    const keys = JSON.parse(world.saved()).credentials.map((entry: { key?: string }) => entry.key)
    expect(keys).toEqual(expect.arrayContaining(confirmed.flat()))
    expect(await world.first("nous")).toMatchObject({ type: "login" })
  })
})

describe("a read-only home", () => {
  const lockDown = ({ home, store }: World): Options => {
    chmodSync(store, 0o444)
    chmodSync(home, 0o555)
    onTestFinished(() => chmodSync(home, 0o700))
    return process.getuid?.() === 0 ? { uid: 65534, gid: 65534, cwd: home } : {}
  }

  it("serves a token that is still valid, and does not refresh it early", async () => {
    const world = await makeWorld()
    await world.signIn("nous", Date.now() + 100_000)
    const child = await call(world, lockDown(world))
    expect(await child.line()).toBe("access-0")
    expect(world.server.refreshes).toBe(0)
  })

  it("does not spend the refresh token, and blames the lock and not the login", async () => {
    const world = await makeWorld()
    await world.signIn()
    const child = await call(world, lockDown(world))
    expect(await child.line()).toMatch(/^transient: Could not lock .*EACCES/)
    expect(world.server.refreshes).toBe(0)
  })
})

describe("a full disk", () => {
  it("does not cost the refresh token", async () => {
    const world = await makeWorld()
    const credential = await world.signIn()
    const child = await call(world, { fileBlocks: 0 })
    expect(await child.line()).toMatch(/^transient: Could not write .*EFBIG/)
    expect(await world.run(token(credential))).toBe("access-1")
  })

  it("leaves the store whole when a key does not fit", async () => {
    const world = await makeWorld()
    await world.signIn()
    const before = world.saved()
    const child = start(world, ["add", "k".repeat(2000)], { fileBlocks: 1 })
    expect(await child.line()).toMatch(/^Could not write/)
    expect(world.saved()).toBe(before)
  })

  it("still serves a new token that does not fit", async () => {
    const world = await makeWorld()
    await world.signIn()
    world.server.extra = { refresh_token: "r".repeat(2000) }
    const child = await call(world, { fileBlocks: 1 })
    expect(await child.line()).toBe("access-1")
    expect(await child.line()).toContain("The refreshed nous login could not be saved")
    expect(world.saved()).toContain("refresh-0")
  })
})
