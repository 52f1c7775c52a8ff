import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/testing/TestClock"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, vi } from "vitest"
import { commandCredential } from "../../src/credentials/describe.ts"
import { grant, renew, times, token, tokenOf } from "./runtime.ts"
import { makeWorld } from "./world.ts"

/** A command that prints `format`, with `%d` as the number of its runs so far. */
const counting = async (format: string) => {
  const world = await makeWorld()
  const env = { PATH: process.env.PATH, RUNS: join(world.home, "runs"), FORMAT: format }
  const credential = commandCredential('echo >> "$RUNS"; printf "$FORMAT" $(wc -l < "$RUNS")', "config.yaml:4")
  return { ...world, env, credential }
}

describe("key_cmd", () => {
  it("runs once for concurrent callers, and once more after their 401s", async () => {
    const { run, credential, env } = await counting("token-%d\\r\\n")
    const [first, renewed] = await run(
      Effect.gen(function* () {
        const grants = yield* times(20, grant(credential, env))
        return [grants, yield* Effect.forEach(grants, (old) => renew(credential, old, env), { concurrency: 5 })]
      })
    )
    expect(new Set(first?.map(tokenOf))).toEqual(new Set(["token-1"]))
    expect(new Set(renewed?.map(tokenOf))).toEqual(new Set(["token-2"]))
  })

  it.each([
    ["token-%d", 15],
    ['{"access_token":"token-%d","expires_in":600}', 10],
    ['{\\n"accessToken":"token-%d",\\n"expiresOn":"1970-01-01T01:00:00Z"\\n}', 60]
  ])("keeps what %s prints for %i minutes", async (format, minutes) => {
    const { run, credential, env } = await counting(format)
    const at = (minute: number) => Effect.andThen(TestClock.setTime(minute * 60_000), token(credential, env))
    const tokens = await run(Effect.provide(Effect.all([at(0), at(minutes - 3), at(minutes)]), TestClock.layer()))
    expect(tokens).toEqual(["token-1", "token-1", "token-2"])
  })

  it.each([
    ["echo marker; echo marker >&2; exit 3", "exited with status 3"],
    ["true marker", "printed neither"],
    ["echo marker; echo marker", "printed neither"],
    [`echo '{"token":"marker"}'`, "printed neither"],
    ["read marker", "exited with status 1"],
    ["exec yes marker", "printed more than 64 kB"],
    ["echo marker\0", "could not be started"]
  ])("reports %j without showing it or its output", async (command, what) => {
    const { run } = await makeWorld()
    const failure = await run(Effect.flip(grant(commandCredential(command, "config.yaml:4"), process.env)))
    expect(failure).toEqual({ kind: "auth", message: expect.stringContaining(`(config.yaml:4) ${what}`) })
    expect(failure.message).not.toContain("marker")
  })

  it("is stopped after 15 seconds", async () => {
    const { run, env } = await counting("")
    const failure = await run(
      Effect.gen(function* () {
        const caller = yield* Effect.forkChild(grant(commandCredential('touch "$RUNS"; exec sleep 60', "a flag"), env))
        yield* Effect.promise(() => vi.waitUntil(() => existsSync(env.RUNS), 20_000))
        yield* TestClock.adjust("15 seconds")
        return yield* Effect.flip(Fiber.join(caller))
      }).pipe(Effect.provide(TestClock.layer()))
    )
    expect(failure).toMatchObject({ kind: "transient", message: expect.stringContaining("within 15 s") })
  })
})
