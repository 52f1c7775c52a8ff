import * as Effect from "effect/Effect"
import type { ConfigError } from "../core/errors.ts"
import type { LocumEvent } from "../core/events.ts"
import { describeEvent } from "../core/wording.ts"
import { layerMemoryStore } from "../health/HealthStore.ts"
import type { Chain, Selector } from "../resolve/route.ts"
import { Settings, type Snapshot } from "../resolve/Settings.ts"
import { layerRuntime, type Runtime, type RuntimeOptions } from "../runtime/layer.ts"
import type { Expected } from "./failure.ts"
import { mention } from "./terminal/screen.ts"
import { dim, good, type Line, oneLine, warn } from "./terminal/text.ts"

const QUICK_RETRY_SECONDS = 0.9

export const warningLine = (message: string): Line => [warn("Warning: "), message]

/** An event as one calm line, or none for a retry that is over before it could be read. */
const eventLines = (event: LocumEvent): ReadonlyArray<Line> => {
  if (event._tag === "Waiting" && event.seconds < QUICK_RETRY_SECONDS) return []
  if (event._tag === "Warning") return [warningLine(event.message)]
  const tone = event._tag === "Returned" ? good : event._tag === "Refreshed" || event._tag === "Detected" ? dim : warn
  return [tone(oneLine(describeEvent(event)))]
}

export const showEvent = (event: LocumEvent): Effect.Effect<void> => mention(...eventLines(event))

/** Runs an effect on the failover loop, with its events as notices. Health is flushed before it ends. */
export const withRuntime = <A, E>(
  effect: Effect.Effect<A, E, Runtime>,
  options: RuntimeOptions
): Effect.Effect<A, E | ConfigError> => Effect.provide(effect, layerRuntime({ onEvent: showEvent, ...options }))

/** A command that has no use for real health: it neither reads benches nor needs Redis to be up. */
export const offline =
  <Input extends { readonly home: string | undefined }>(
    body: (input: Input) => Effect.Effect<void, Expected, Runtime>
  ): ((input: Input) => Effect.Effect<void, Expected>) =>
  (input) =>
    withRuntime(body(input), { home: input.home, health: layerMemoryStore, onEvent: () => Effect.void })

/** Only the demo runs without a home. */
export const currentHome: Effect.Effect<string, never, Settings> = Effect.flatMap(Settings, ({ home }) =>
  home === undefined ? Effect.die("This command needs a home") : Effect.succeed(home)
)

export const currentSettings: Effect.Effect<Snapshot, never, Settings> = Effect.flatMap(
  Settings,
  ({ current }) => current
)

export const chainOf = (selector: Selector): Effect.Effect<Chain, ConfigError, Settings> =>
  Effect.flatMap(currentSettings, (snapshot) => Effect.fromResult(snapshot.chain(selector)))
