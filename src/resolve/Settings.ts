import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import * as Semaphore from "effect/Semaphore"
import type { Env } from "../config/config.ts"
import { configFile, envFile, findHome } from "../config/home.ts"
import { type HomeFiles, loadHomeFiles } from "../config/load.ts"
import type { LocumConfig } from "../config/schema.ts"
import { ConfigError } from "../core/errors.ts"
import { awsRegionOf } from "../credentials/clouds/aws-region.ts"
import { nothingStored, readStored, storedFiles } from "../credentials/stored.ts"
import { fileStamp, recentStamp } from "../home/files.ts"
import { sourceInCode } from "../home/source.ts"
import { loadPlugins } from "../providers/plugins.ts"
import type { Profile } from "../providers/profile.ts"
import { makeRegistry } from "../providers/registry.ts"
import { makeSnapshot, type Snapshot } from "./snapshot.ts"

export type { Snapshot }

/** The config, the environment, the providers and the saved credentials, kept up to date. */
export class Settings extends Context.Service<
  Settings,
  {
    /** Undefined for a config given in code. */
    readonly home: string | undefined
    readonly current: Effect.Effect<Snapshot>
  }
>()("locum/Settings") {}

export interface SettingsOptions {
  readonly home?: string | undefined
  /** Stands in place of the home, so that no file is touched. */
  readonly config?: LocumConfig | undefined
  /** Defaults to `process.env`. */
  readonly env?: Env | undefined
  /** Providers besides the built-in ones and the home's plugins, which they beat. */
  readonly profiles?: ReadonlyArray<Profile> | undefined
  /** Told once of each edit that could not be taken up. */
  readonly onProblem: (message: string) => Effect.Effect<void>
}

const mainError = (snapshot: Snapshot): ConfigError | undefined =>
  Result.match(snapshot.chain({ role: "main" }), { onSuccess: () => undefined, onFailure: (error) => error })

const fromHome = Effect.fnUntraced(function* (
  home: string,
  shell: Env,
  { profiles = [], onProblem }: SettingsOptions
): Effect.fn.Return<Settings["Service"], ConfigError> {
  const watched = [
    ...[configFile(home), envFile(home)].map((file) => () => fileStamp(file)),
    ...storedFiles(home).map(recentStamp)
  ]
  const takeStamps = () => watched.map((stamp) => stamp())
  const build = Effect.fnUntraced(function* (files: HomeFiles) {
    const plugins = yield* loadPlugins(home)
    const registry = makeRegistry([...plugins.profiles, ...profiles])
    const stored = yield* readStored(home)
    const awsRegion = awsRegionOf({ ...shell, ...files.saved })
    const { warnings } = plugins
    return { files, snapshot: makeSnapshot({ ...files, home, shell, registry, stored, awsRegion, warnings }) }
  })
  const load = Effect.flatMap(loadHomeFiles(home, shell), build)

  // Stamps are taken before reading, so that an edit made meanwhile is seen by the next call.
  let stamps = takeStamps()
  let good = yield* load
  let current = Effect.succeed(good.snapshot)
  let reported: string | undefined
  const isFresh = () => watched.every((stamp, index) => stamp() === stamps[index])

  /** An editor empties a file before writing it, and with no config any key in the shell would be billed. */
  const regression = ({ files, snapshot }: typeof good): ConfigError | undefined => {
    if (files.source.value === null && good.files.source.value !== null) {
      return new ConfigError({ message: `${configFile(home)} is now empty or missing.` })
    }
    const error = mainError(snapshot)
    return error?.line !== undefined && mainError(good.snapshot) === undefined ? error : undefined
  }

  const reload = Effect.gen(function* () {
    if (isFresh()) return good.snapshot
    const taken = takeStamps()
    const loaded = yield* Effect.result(load)
    const problem = Result.isFailure(loaded) ? loaded.failure : regression(loaded.success)
    good = problem === undefined && Result.isSuccess(loaded) ? loaded.success : yield* build(good.files)
    current = Effect.succeed(good.snapshot)
    stamps = taken
    const isNews = problem !== undefined && problem.message !== reported
    reported = problem?.message
    if (isNews) yield* onProblem(`${problem.message} The last good config stays in force.`)
    return good.snapshot
  }).pipe(Semaphore.makeUnsafe(1).withPermits(1))

  return { home, current: Effect.suspend(() => (isFresh() ? current : reload)) }
})

/** Fails only if the home's files cannot be read. A config that gives no route fails the calls that need one. */
export const layerSettings = (options: SettingsOptions): Layer.Layer<Settings, ConfigError> =>
  Layer.effect(
    Settings,
    Effect.suspend(() => {
      const shell = { ...(options.env ?? process.env) }
      if (options.config === undefined) return fromHome(findHome(options.home, shell), shell, options)
      const snapshot = makeSnapshot({
        home: undefined,
        source: sourceInCode(options.config),
        shell,
        saved: {},
        registry: makeRegistry(options.profiles ?? []),
        stored: nothingStored,
        warnings: []
      })
      return Effect.succeed({ home: undefined, current: Effect.succeed(snapshot) })
    })
  )
