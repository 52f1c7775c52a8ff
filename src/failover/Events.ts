import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as PubSub from "effect/PubSub"
import * as References from "effect/References"
import * as Stream from "effect/Stream"
import type { LocumEvent } from "../core/events.ts"
import { describeEvent } from "../core/wording.ts"

export type EventHandler = (event: LocumEvent) => Effect.Effect<void>

export class Events extends Context.Service<
  Events,
  {
    readonly emit: EventHandler
    /** Events from the moment it is run. A reader that falls far behind loses the oldest. */
    readonly stream: Stream.Stream<LocumEvent>
  }
>()("locum/Events") {}

const routine = new Set<LocumEvent["_tag"]>(["Returned", "Refreshed", "Detected"])

/** Standard output belongs to the application, so the default logger is sent to standard error. */
const logEvent: EventHandler = (event) =>
  (routine.has(event._tag) ? Effect.logInfo : Effect.logWarning)(describeEvent(event)).pipe(
    Effect.annotateLogs("locum.event", event._tag),
    Effect.provideService(References.LogToStderr, true)
  )

export const layerEvents = (handler: EventHandler = logEvent): Layer.Layer<Events> =>
  Layer.effect(
    Events,
    Effect.map(Effect.acquireRelease(PubSub.sliding<LocumEvent>(1024), PubSub.shutdown), (hub) => ({
      emit: (event) =>
        Effect.andThen(
          PubSub.publish(hub, event),
          // A bug in someone's handler must not cost them an answer.
          Effect.catchDefect(
            Effect.suspend(() => handler(event)),
            (defect) => Effect.logError("Locum's onEvent handler failed", defect)
          )
        ),
      stream: Stream.fromPubSub(hub)
    }))
  )
