import { execFile } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { join, resolve } from "node:path"
import { promisify } from "node:util"
import type { Plugin } from "rolldown"

const STREAM = 'data: {"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n'

const configFor = (port: number) => `
model:
  provider: custom
  default: rehearsal
  base_url: http://127.0.0.1:${port}/v1
  key_env: KEY
fallback_providers:
  - provider: custom
    model: "spare"
    base_url: http://127.0.0.1:${port}/v1
`

/** Has the bundled CLI answer one question from a stand-in on loopback, and save the bytecode that it used. */
export const precompile: Plugin = {
  name: "precompile",
  async writeBundle({ dir = "" }) {
    writeFileSync(join(dir, "package.json"), '{ "type": "commonjs" }\n')
    const provider = createServer((_, response) => response.end(STREAM)).listen(0, "127.0.0.1")
    const home = mkdtempSync(resolve(dir, "rehearsal-"))
    try {
      await once(provider, "listening")
      writeFileSync(join(home, "config.yaml"), configFor((provider.address() as AddressInfo).port))
      writeFileSync(join(home, ".env"), "KEY=made-up\n")
      const args = [join(dir, "locum.js"), "chat", "--home", home, "Hello"]
      await promisify(execFile)(process.execPath, args, {
        env: { HOME: home, LOCUM_SAVE_BYTECODE: "1" },
        timeout: 60_000
      })
    } catch (error) {
      this.warn(`The CLI will start without bytecode, and so more slowly: ${String(error)}`)
    } finally {
      provider.close()
      rmSync(home, { recursive: true })
    }
  }
}
