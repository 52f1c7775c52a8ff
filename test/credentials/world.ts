import * as Effect from "effect/Effect"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { onTestFinished, type TestContext } from "vitest"
import type { Credentials } from "../../src/credentials/Credentials.ts"
import { readStored } from "../../src/credentials/stored.ts"
import type { Transport } from "../../src/transport/Transport.ts"
import { credentialsIn } from "./runtime.ts"
import { TokenServer } from "./token-server.ts"

/** An empty home and a token server. A concurrent test passes its own context. */
export const makeWorld = async (context: Pick<TestContext, "onTestFinished"> = { onTestFinished }) => {
  const home = mkdtempSync(join(tmpdir(), "locum-credentials-"))
  const store = join(home, "locum-credentials.json")
  const server = await new TokenServer().start()
  context.onTestFinished(() => {
    server.stop()
    rmSync(home, { recursive: true })
  })
  const refreshed: Array<string> = []
  const layer = credentialsIn(home, server.origin, refreshed)

  const first = async (provider: string) => {
    const [credential] = (await Effect.runPromise(readStored(home))).pool(provider)
    if (credential === undefined) throw new Error(`Nothing is saved for ${provider}`)
    return credential
  }

  return {
    home,
    store,
    server,
    refreshed,
    layer,
    first,
    /** Each run has services of its own, as a new process would. */
    run: <A, E>(effect: Effect.Effect<A, E, Credentials | Transport>) =>
      Effect.runPromise(Effect.provide(effect, layer)),
    saved: () => readFileSync(store, "utf8"),
    /** Saves a login that holds the server's first refresh token. By default it has expired. */
    signIn: (pool = "nous", expiresAt = 1) => {
      const tokens = { access: "access-0", refresh: "refresh-0", expiresAt }
      const credentials = [{ type: "login", pool, label: "default", id: "0123456789abcdef", tokens }]
      writeFileSync(store, `${JSON.stringify({ version: 1, credentials }, null, 2)}\n`)
      return first(pool)
    }
  }
}

/** A promise, and the function that fulfils it. */
export const gate = () => {
  let open = () => {}
  const opened = new Promise<void>((resolve) => (open = resolve))
  return { opened, open }
}
