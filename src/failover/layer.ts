import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Random from "effect/Random"
import type { LocumError } from "../core/errors.ts"
import { LocumEvent } from "../core/events.ts"
import type { Finish } from "../core/reply.ts"
import { Transcript } from "../core/transcript.ts"
import { Credentials } from "../credentials/Credentials.ts"
import { Health } from "../health/Health.ts"
import type { Chain } from "../resolve/route.ts"
import { Settings } from "../resolve/Settings.ts"
import { Transport } from "../transport/Transport.ts"
import { nameOf } from "./announce.ts"
import { Events } from "./Events.ts"
import { type Call, type Deliver, Failover } from "./Failover.ts"
import { answer } from "./loop.ts"
import { Outlet } from "./outlet.ts"
import { Pools } from "./pools.ts"
import { type Machinery, Run } from "./run.ts"
import { Scouts } from "./scouts.ts"
import { inCallSpan, startCallSpan } from "./spans.ts"

export const layerFailover: Layer.Layer<Failover, never, Settings | Health | Credentials | Transport | Events> =
  Layer.effect(
    Failover,
    Effect.gen(function* () {
      const settings = yield* Settings
      const random = yield* Random.Random
      const machinery: Machinery = {
        health: yield* Health,
        credentials: yield* Credentials,
        transport: yield* Transport,
        emit: (yield* Events).emit,
        pools: new Pools(() => random.nextDoubleUnsafe()),
        scouts: new Scouts(),
        lastUsed: new WeakMap()
      }
      const introduce = makeIntroducer(machinery)

      const perform = Effect.fnUntraced(function* (
        call: Call,
        stream: boolean,
        deliver: Deliver
      ): Effect.fn.Return<Finish, LocumError> {
        const snapshot = yield* settings.current
        const selected = yield* Effect.fromResult(snapshot.chain(call.selector))
        const chain = call.narrow?.(selected) ?? selected
        yield* introduce(selected)
        yield* machinery.health.sync

        const clock = yield* Clock.Clock
        const span = yield* startCallSpan
        const outlet = new Outlet(call.request, stream ? (call.midStream ?? chain.rules.midStream) : "buffer", deliver)
        const run = new Run({ machinery, call, chain, env: snapshot.env, stream, outlet, clock, span })
        return yield* inCallSpan(run, answer(run))
      })

      return Failover.of({
        stream: (call, deliver) => Effect.asVoid(perform(call, true, deliver)),
        generate: (call) =>
          Effect.suspend(() => {
            const transcript = new Transcript()
            const collect: Deliver = (events) => Effect.sync(() => void transcript.add(events))
            return Effect.map(perform(call, false, collect), (finish) => ({ parts: transcript.parts, finish }))
          })
      })
    })
  )

/** Tells of a chain's warnings, and of a detected provider, once each. */
const makeIntroducer = ({ emit }: Machinery) => {
  const met = new WeakSet<Chain>()
  const said = new Set<string>()
  return (chain: Chain): Effect.Effect<void> => {
    if (met.has(chain)) return Effect.void
    met.add(chain)
    const variable = chain.detectedFrom
    const news = [
      ...chain.warnings.map((message) => LocumEvent.Warning({ message })),
      ...(variable === undefined ? [] : [LocumEvent.Detected({ route: nameOf(chain.routes[0]), variable })])
    ].filter((event) => !said.has(JSON.stringify(event)))
    for (const event of news) said.add(JSON.stringify(event))
    return Effect.forEach(news, emit, { discard: true })
  }
}
