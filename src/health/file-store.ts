import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { readText, recentStamp, replaceText, withFileLock } from "../home/files.ts"
import { type Benches, decodeBenches, encodeBenches } from "./bench.ts"
import { HealthStore } from "./HealthStore.ts"

/** Just long enough to outlast the lock of a process that was killed. */
const LOCK_WAIT_MILLIS = 7_000

/** Shares benches between the processes of one home. A healthy call costs one `stat` at most. */
export const layerFileStore = (home: string): Layer.Layer<HealthStore> =>
  Layer.sync(HealthStore, () => {
    const file = join(home, "locum-health.json")
    let benches: Benches = new Map()
    const takeStamp = recentStamp(file)
    let stamp = "missing"

    const reload = () => {
      try {
        // In one step, so that concurrent calls neither read it twice nor see an old value. It is a few kilobytes.
        return decodeBenches(readFileSync(file, "utf8"))
      } catch {
        return new Map()
      }
    }

    return {
      current: Effect.sync(() => {
        const latest = takeStamp()
        if (latest !== stamp) benches = reload()
        stamp = latest
        return benches
      }),
      modify: (change) =>
        withFileLock(
          file,
          Effect.gen(function* () {
            const before = yield* readText(file)
            const after = encodeBenches(change(decodeBenches(before)))
            if (after !== before) yield* replaceText(file, after)
            stamp = "changed"
          }),
          { waitMillis: LOCK_WAIT_MILLIS }
        )
    }
  })
