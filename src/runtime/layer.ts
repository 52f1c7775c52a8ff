import * as Effect from "effect/Effect"
import type * as HttpClient from "effect/http/HttpClient"
import * as Layer from "effect/Layer"
import type { LocumConfig } from "../config/schema.ts"
import type { ConfigError } from "../core/errors.ts"
import { LocumEvent } from "../core/events.ts"
import { type Credentials, layerCredentials } from "../credentials/Credentials.ts"
import { type EventHandler, Events, layerEvents } from "../failover/Events.ts"
import type { Failover } from "../failover/Failover.ts"
import { layerFailover } from "../failover/layer.ts"
import type { Cooldowns } from "../health/cooldown.ts"
import { layerFileStore } from "../health/file-store.ts"
import { type Health, layerHealth } from "../health/Health.ts"
import { type HealthStore, layerMemoryStore } from "../health/HealthStore.ts"
import type { RedisOptions } from "../health/redis-store.ts"
import { layerSettings, Settings } from "../resolve/Settings.ts"
import { layerNodeTransport } from "../transport/node.ts"
import type { Transport } from "../transport/Transport.ts"
import { providedProfiles } from "./provided-profiles.ts"

export interface RuntimeOptions {
  /** The folder with `config.yaml` and `.env`. Defaults to `LOCUM_HOME`, `HERMES_HOME`, then `~/.locum`. */
  readonly home?: string | undefined
  /** A config in code, in place of the home. No file is read or written. */
  readonly config?: LocumConfig | undefined
  /** In place of `process.env`, for keys and base URLs. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined
  /** Told of every switch, wait, refresh and return. By default each is logged. It may return an Effect. */
  readonly onEvent?: ((event: LocumEvent) => Effect.Effect<unknown> | void) | undefined
  /** How long to bench when the provider does not say. */
  readonly cooldowns?: Partial<Cooldowns> | undefined
  /** Where benches are shared. Defaults to `state.redis_url`, else a file in the home, else memory. */
  readonly health?: Layer.Layer<HealthStore, ConfigError> | undefined
  /** Sends requests in place of Locum's own transport. It must not follow redirects. */
  readonly httpClient?: Layer.Layer<HttpClient.HttpClient> | undefined
}

export type Runtime = Failover | Settings | Credentials | Health | Events | Transport

/** The failover loop and all that it needs. */
export const layerRuntime = (options: RuntimeOptions = {}): Layer.Layer<Runtime, ConfigError> =>
  Layer.unwrap(
    Effect.gen(function* () {
      const { home, config, env, cooldowns, httpClient } = options
      const { emit } = yield* Events
      const onProblem = (message: string) => emit(LocumEvent.Warning({ message }))
      const settings = layerSettings({ home, config, env, profiles: yield* providedProfiles, onProblem })
      const health = Layer.provide(layerHealth({ cooldowns, onProblem }), options.health ?? layerConfiguredStore)
      const credentials = Layer.unwrap(
        Effect.map(Settings, (found) =>
          layerCredentials({
            home: found.home,
            onRefresh: ({ source }) => emit(LocumEvent.Refreshed({ credential: source }))
          })
        )
      )
      return layerFailover.pipe(
        Layer.provideMerge(health),
        Layer.provideMerge(credentials),
        Layer.provideMerge(httpClient ? layerThrough(httpClient) : layerNodeTransport),
        Layer.provideMerge(settings)
      )
    })
  ).pipe(
    Layer.provideMerge(layerEvents(options.onEvent && handlerOf(options.onEvent))),
    // Layers are memoised by identity, so two runtimes in one application would otherwise share one loop.
    Layer.fresh
  )

const handlerOf =
  (onEvent: NonNullable<RuntimeOptions["onEvent"]>): EventHandler =>
  (event) => {
    const handled = onEvent(event)
    return Effect.isEffect(handled) ? Effect.orDie(Effect.asVoid(handled)) : Effect.void
  }

/** Shares health through Redis or Valkey. Needs the `redis` package. */
export const layerRedis = (options: RedisOptions): Layer.Layer<HealthStore, ConfigError> =>
  Layer.unwrap(Effect.promise(async () => (await import("../health/redis-store.ts")).layerRedisStore(options)))

const layerConfiguredStore = Layer.unwrap(
  Effect.gen(function* () {
    const { home, current } = yield* Settings
    const url = (yield* current).config.state.redisUrl
    if (url !== undefined) return layerRedis({ url })
    return home === undefined ? layerMemoryStore : layerFileStore(home)
  })
)

const layerThrough = (client: Layer.Layer<HttpClient.HttpClient>) =>
  Layer.unwrap(
    Effect.promise(async () =>
      Layer.provide((await import("../transport/http-client.ts")).layerHttpClientTransport, client)
    )
  )
