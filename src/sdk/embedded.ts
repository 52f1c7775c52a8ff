import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import { sendProblem } from "../gateway/answers.ts"
import { dialectOf, type Handler, makeHandler } from "../gateway/handler.ts"
import { type Problem, problemOf } from "../gateway/problem.ts"
import { layerRuntime, type RuntimeOptions } from "../runtime/layer.ts"
import type { Start } from "./fetch.ts"

const CLOSED: Problem = { status: 500, code: "closed", message: "This client has been closed." }

const refusing =
  (problem: Problem): Handler =>
  (incoming, outgoing) =>
    Effect.map(Clock.currentTimeMillis, (now) => sendProblem(outgoing, dialectOf(incoming), problem, now))

/** The gateway's handler on a runtime of its own, which the first call builds. */
export const embed = (options?: RuntimeOptions): { readonly start: Start; readonly close: () => Promise<void> } => {
  const scope = Scope.makeUnsafe()
  const resources = Scope.forkUnsafe(scope)
  const calls = Scope.forkUnsafe(scope, "parallel")
  const building = Semaphore.makeUnsafe(1)
  let handler: Handler | undefined

  const build = Effect.gen(function* () {
    const services = yield* Layer.buildWithScope(layerRuntime(options), resources)
    return (handler = yield* Effect.provideContext(makeHandler(), services))
  })

  // A failure is not kept, so mending the config needs no new client.
  const ready = building.withPermit(
    Effect.suspend(() => (handler ? Effect.succeed(handler) : build)).pipe(
      Effect.catch((error) => Effect.succeed(refusing(problemOf(error))))
    )
  )

  return {
    start: (incoming, outgoing) =>
      Fiber.runIn(
        Effect.runFork(
          handler ? handler(incoming, outgoing) : Effect.flatMap(ready, (handle) => handle(incoming, outgoing))
        ),
        calls
      ),
    close: () => {
      handler = refusing(CLOSED)
      return Effect.runPromise(Scope.close(scope, Exit.void))
    }
  }
}
