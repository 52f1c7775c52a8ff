import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Locum } from "locum"
import { makeFake, Step } from "locum/testing"
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { layerFileStore } from "../../src/health/file-store.ts"
import { layerMemoryStore } from "../../src/health/HealthStore.ts"
import { ask, scratchHome, until } from "../support/rig.ts"
import { processOn, storeContract } from "./store-contract.ts"

const FILE = "locum-health.json"

describe("the memory store", () => {
  storeContract(Effect.map(Layer.build(Layer.fresh(layerMemoryStore)), Layer.succeedContext))
})

describe("the file store", () => {
  storeContract(Effect.map(scratchHome(), layerFileStore))

  it.live("opens format version 1", () =>
    Effect.gen(function* () {
      const saved = readFileSync(new URL("fixtures/health-v1.json", import.meta.url), "utf8")
      const { health } = yield* processOn(layerFileStore(yield* scratchHome({ [FILE]: saved })))
      expect([...health.benches().values()]).toEqual(JSON.parse(saved).benches)
    })
  )

  it.live.each(["", '{"version":1,"benches":[{"ke', '{"version":1,"benches":[{"key":7}]}'])("discards %j", (damaged) =>
    Effect.gen(function* () {
      const store = layerFileStore(yield* scratchHome({ [FILE]: damaged }))
      yield* (yield* processOn(store)).bench("x")
      yield* (yield* processOn(store)).sees("x")
    })
  )

  it.live("goes on with what it knows while the file cannot be written, says so once, and catches up", () =>
    Effect.gen(function* () {
      const home = yield* scratchHome()
      mkdirSync(join(home, FILE))
      const { bench, sees, problems, health } = yield* processOn(layerFileStore(home))
      yield* Effect.all([bench("x"), until(() => problems.length > 0), bench("y"), sees("x,y")])
      rmSync(join(home, FILE), { recursive: true })
      const other = yield* processOn(layerFileStore(home))
      yield* Effect.race(other.sees("x,y"), Effect.forever(Effect.delay(health.sync, 50)))
      expect(problems).toHaveLength(1)
    })
  )

  it.live("carries a bench to the next process, privately and without the key, and a replaced key starts clean", () =>
    Effect.gen(function* () {
      const a = yield* makeFake(({ key }) =>
        key === "spent-key" ? Step.fail("capacity", { echoKey: true }) : "from a"
      )
      const b = yield* makeFake("from b")
      const config = { model: { ...a.entry(), api_key: "${A_KEY}" }, fallback_providers: [b.entry()] }
      const home = yield* scratchHome({ "config.yaml": JSON.stringify(config), ".env": "A_KEY=spent-key" })
      const once = Effect.provide(ask, Locum.layer({ home, env: {}, onEvent: () => Effect.void }))
      expect([yield* once, yield* once, a.count]).toEqual(["from b", "from b", 1])
      expect(readFileSync(join(home, FILE), "utf8")).not.toContain("spent-key")
      expect(statSync(join(home, FILE)).mode & 0o777).toBe(0o600)
      writeFileSync(join(home, ".env"), "A_KEY=fresh-key")
      expect(yield* once).toBe("from a")
    })
  )
})
