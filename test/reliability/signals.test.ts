import { Step } from "locum/testing"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { chainOf, fake, limited, scratchFolder } from "../gateway/harness.ts"
import { startChild } from "../support/child.ts"

it("leaves an application to shut down in its own way, after a bench has been saved", async () => {
  const [primary, backup] = [await fake(limited), await fake(Step.answer("Hi"))]
  const home = scratchFolder()
  writeFileSync(join(home, "config.yaml"), JSON.stringify(chainOf(primary.entry(), backup.entry())))
  const app = startChild({ file: fileURLToPath(new URL("application.mjs", import.meta.url)) }, [home])
  expect(await app.line()).toBe("Hi")
  app.process.kill("SIGTERM")
  expect(await app.line()).toBe("cleaned up")
})
