import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Response from "effect/ai/Response"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import * as TestClock from "effect/testing/TestClock"
import { Locum, type LocumConfig, type LocumEvent } from "locum"
import { makeFake, type Script } from "locum/testing"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

type Endpoint = NonNullable<LocumConfig["providers"]>[string]

export interface RigOptions extends Omit<Locum.Options, "home"> {
  /** Added to the named endpoints. */
  readonly a?: Endpoint
  readonly b?: Endpoint
  readonly c?: Endpoint
  /** For `it.live`, or a test that moves the clock itself. Otherwise each announced wait moves the test clock. */
  readonly live?: boolean
}

/** Locum on three fakes: `a` is the main model, `b` its fallback, and `c` is declared but in no chain. */
export const rig = Effect.fnUntraced(function* (
  scripts: { readonly a?: Script; readonly b?: Script; readonly c?: Script },
  options: RigOptions = {}
) {
  const a = yield* makeFake(scripts.a ?? "from a")
  const b = yield* makeFake(scripts.b ?? "from b")
  const c = yield* makeFake(scripts.c ?? "from c")
  const endpoint = (name: "a" | "b" | "c", url: string) => ({
    base_url: `${url}/v1`,
    api_key: `key-of-${name}`,
    default_model: `model-${name}`,
    ...options[name]
  })
  const config: LocumConfig = {
    model: { provider: "a", default: "model-a" },
    fallback_providers: [{ provider: "b", model: "model-b" }],
    providers: { a: endpoint("a", a.url), b: endpoint("b", b.url), c: endpoint("c", c.url) },
    ...options.config
  }
  const events: Array<LocumEvent> = []
  const onEvent = (event: LocumEvent) => {
    events.push(event)
    if (event._tag !== "Waiting" || options.live) return Effect.void
    return Effect.asVoid(Effect.forkDetach(Effect.andThen(Effect.yieldNow, TestClock.adjust(event.seconds * 1000))))
  }
  const services = yield* Layer.build(Locum.layer({ env: {}, onEvent, ...options, config }))
  const within = <A, E>(effect: Effect.Effect<A, E, Locum.Services>) => Effect.provide(effect, services)
  return {
    a,
    b,
    c,
    config,
    events,
    within,
    ask: within(ask),
    failure: within(failure),
    hear: within(hear),
    counts: () => [a.count, b.count, c.count],
    waits: () => events.flatMap((event) => (event._tag === "Waiting" ? [event.seconds] : []))
  }
})

export const call = LanguageModel.generateText({ prompt: "Hi" })

/** The text of one call. */
export const ask = Effect.map(call, ({ text }) => text)

/** Locum's error from a call that must fail. */
export const failure = Effect.flatMap(Effect.flip(call), (error) => {
  const own = Locum.errorOf(error)
  return own === undefined || own._tag === "ConfigError" ? Effect.die(error) : Effect.succeed(own)
})

/** All that one stream delivers, and how it ends. */
export const hear = Effect.gen(function* () {
  const parts: Array<Response.AnyPart> = []
  const error = yield* LanguageModel.streamText({ prompt: "Hi" }).pipe(
    Stream.runForEach((part) => Effect.sync(() => parts.push(part))),
    Effect.match({ onSuccess: () => undefined, onFailure: (failed) => Locum.errorOf(failed) ?? failed })
  )
  const text = parts.map((part) => (part.type === "text-delta" ? part.delta : "")).join("")
  return { parts, types: parts.map(({ type }) => type), text, error }
})

/** A folder that lasts as long as the scope. */
export const scratchHome = (files: Readonly<Record<string, string>> = {}) =>
  Effect.acquireRelease(
    Effect.sync(() => {
      const home = mkdtempSync(join(tmpdir(), "locum-"))
      for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text)
      return home
    }),
    (home) => Effect.sync(() => rmSync(home, { recursive: true, force: true }))
  )

/** Waits in real time, whichever clock the test runs on. */
export const until = (condition: () => boolean | Effect.Effect<boolean>, limitMillis = 10_000) =>
  Effect.gen(function* () {
    const deadline = Date.now() + limitMillis
    while (true) {
      const met = condition()
      if (Effect.isEffect(met) ? yield* met : met) return
      if (Date.now() > deadline) return yield* Effect.die(new Error(`Still not true: ${String(condition)}`))
      yield* Effect.promise(() => new Promise((resume) => setTimeout(resume, 5)))
    }
  })
