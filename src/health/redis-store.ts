import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { ConfigError, StorageError } from "../core/errors.ts"
import { optionalPackage } from "../core/optional-package.ts"
import { type Benches, decodeBenches, encodeBenches } from "./bench.ts"
import { HealthStore } from "./HealthStore.ts"

export interface RedisOptions {
  readonly url: string | Redacted.Redacted<string>
  /** Processes share health if they have the same key. Defaults to `locum:health`. */
  readonly key?: string | undefined
}

/** Writes only if nobody else has since the read, and tells every subscriber. */
const COMPARE_AND_SET = `
if (redis.call("GET", KEYS[1]) or "") ~= ARGV[1] then return 0 end
redis.call("SET", KEYS[1], ARGV[2])
redis.call("PUBLISH", ARGV[3], ARGV[2])
return 1`

const PATIENCE_MILLIS = 1_000
const RECONNECT_MILLIS = 200
const MAX_CONFLICTS = 100

/** Shares benches between machines. Changes are pushed to each process, so a call never asks Redis anything. */
export const layerRedisStore = (options: RedisOptions): Layer.Layer<HealthStore, ConfigError> =>
  Layer.effect(
    HealthStore,
    Effect.gen(function* () {
      const key = options.key ?? "locum:health"
      let closed = false
      const client = yield* Effect.acquireRelease(makeClient(options.url), (made) =>
        Effect.sync(() => {
          closed = true
          if (made.isOpen) made.destroy()
        })
      )
      // Channels are common to all of a server's databases.
      const channel = `${key}@${client.options.database ?? 0}`
      let benches: Benches = new Map()
      let trouble = "not connected yet"
      const note = (error: unknown) => void (trouble = error instanceof Error ? error.message : String(error))
      // No value at all means that the server has lost it, and then this process's copy is the best there is.
      const benchesIn = (text: string | null) => (text === null ? benches : decodeBenches(text))
      const learn = (text: string | null) => void (benches = benchesIn(text))

      const modify = async (change: (benches: Benches) => Benches) => {
        if (!client.isReady) throw new Error(trouble)
        for (let conflict = 0; conflict < MAX_CONFLICTS; conflict++) {
          const before = await patiently(client.get(key))
          const after = encodeBenches(change(benchesIn(before)))
          if (after === before) return learn(after)
          const write = client.eval(COMPARE_AND_SET, { keys: [key], arguments: [before ?? "", after, channel] })
          // Reading again in the same breath keeps this process's view in step with the messages it is sent.
          const [written] = await patiently(Promise.all([write, client.get(key).then(learn)]))
          if (written === 1) return
        }
        throw new Error("too many writers at once")
      }

      const catchUp = async () => {
        await client.subscribe(channel, learn)
        const text = await client.get(key)
        learn(text)
        if (text === null && benches.size > 0) await modify((known) => known)
      }

      // The client can reconnect by itself, but its timer would keep a finished script from exiting.
      const connect = () => {
        if (!closed && !client.isOpen) client.connect().catch(note)
      }
      client.on("error", () => setTimeout(connect, RECONNECT_MILLIS).unref())

      // Start-up waits for the first answer, so that the first call obeys what others know, but never fails on it.
      yield* Effect.promise(() =>
        patiently(
          new Promise<void>((settle) => {
            client.on("error", (error) => settle(note(error)))
            client.on("ready", () => void catchUp().catch(note).then(settle))
            connect()
          })
        ).catch(note)
      )
      client.unref()

      return HealthStore.of({
        current: Effect.sync(() => benches),
        modify: (change) =>
          Effect.tryPromise({
            try: () => modify(change),
            catch: (error) => {
              note(error)
              return new StorageError({ file: key, reason: "write", message: `Could not write to Redis: ${trouble}` })
            }
          })
      })
    })
  )

const makeClient = Effect.fnUntraced(function* (url: RedisOptions["url"]) {
  const { createClient } = yield* optionalPackage("redis", () => import("redis"))
  return yield* Effect.try({
    try: () =>
      createClient({
        url: Redacted.isRedacted(url) ? Redacted.value(url) : url,
        // RESP3 lets one connection both subscribe and write, so that replies and messages arrive in order.
        RESP: 3,
        disableOfflineQueue: true,
        socket: { connectTimeout: PATIENCE_MILLIS, reconnectStrategy: false }
      }),
    catch: () => new ConfigError({ message: "state.redis_url is not a redis:// or rediss:// URL." })
  })
})

/** The client's own timeout ends once a command is sent, and so misses a server that has frozen. */
const patiently = <A>(promise: Promise<A>): Promise<A> =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${PATIENCE_MILLIS} ms`)), PATIENCE_MILLIS)
    promise.then(resolve, reject).finally(() => clearTimeout(timer))
  })
