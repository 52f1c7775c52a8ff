import { expect, it, vi } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { once } from "node:events"
import { type AddressInfo, createServer, type Socket } from "node:net"
import { onTestFinished } from "vitest"
import { rig, until } from "../support/rig.ts"

/** An HTTPS_PROXY that reads CONNECT and never answers. */
const silentProxy = Effect.promise(async () => {
  const clients: Array<Socket> = []
  const server = createServer((client) => client.once("data", () => clients.push(client)))
  await once(server.listen(0, "127.0.0.1"), "listening")
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`
  vi.stubEnv("https_proxy", `http://${host}`).stubEnv("no_proxy", "").stubEnv("NO_PROXY", "")
  onTestFinished(() => {
    vi.unstubAllEnvs()
    for (const client of clients) client.destroy()
    server.close()
  })
  return { host, clients }
})

it.live.each(["times out", "is interrupted"])("hangs up on a proxy that ignores CONNECT when the attempt %s", (end) =>
  Effect.gen(function* () {
    const { host, clients } = yield* silentProxy
    const limit = end === "times out" ? { first_output_timeout_seconds: 0.5 } : {}
    const { hear } = yield* rig({}, { a: { base_url: `https://${host}/v1`, ...limit }, live: true })
    const fiber = yield* Effect.forkChild(hear)
    yield* until(() => clients.length > 0)
    if (end === "times out") expect((yield* Fiber.join(fiber)).text).toBe("from b")
    else yield* Fiber.interrupt(fiber)
    yield* until(() => clients.every((client) => client.closed), 2_000)
  })
)
