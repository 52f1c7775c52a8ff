import * as Effect from "effect/Effect"
import { setFlagsFromString } from "node:v8"
import type { LocumEvent } from "../../core/events.ts"
import { serve as listen } from "../../gateway/serve.ts"
import { exitWith, type Expected } from "../failure.ts"
import type * as flags from "../flags.ts"
import { routesTable } from "../routes.ts"
import { chainOf, showEvent, warningLine, withRuntime } from "../runtime.ts"
import { notify, report } from "../terminal/screen.ts"

/** A service's notices end up in its log, and a provider's error can quote the prompt. */
const unquoted = (event: LocumEvent): LocumEvent => {
  if (event._tag === "Switched" || event._tag === "Waiting") return { ...event, reason: "" }
  return event._tag === "Exhausted" ? { ...event, reason: "no route answered" } : event
}

/** A call passes through many small functions, and costs a few percent less when V8 may inline more of them. */
const inlineMore = Effect.sync(() => setFlagsFromString("--max-inlined-bytecode-size-cumulative=3000"))

export const serve = ({ home, json, port, host }: flags.Input<typeof flags.serve>): Effect.Effect<void, Expected> =>
  withRuntime(
    Effect.gen(function* () {
      const { url, token } = yield* listen({ port, host })
      yield* inlineMore
      // From here on, a signal is the usual way to end.
      yield* exitWith(0)
      yield* report(json, { url, token }, [url])
      yield* notify(
        `OpenAI clients take ${url}/v1 as their base URL, and Anthropic clients ${url}.`,
        `Their API key is the token in ${token.type === "file" ? token.path : token.name}.`,
        ...(yield* Effect.match(chainOf({ role: "main" }), {
          onSuccess: ({ routes }) => routesTable(routes),
          // The config can be mended while the gateway runs.
          onFailure: ({ message }) => [warningLine(message)]
        }))
      )
      return yield* Effect.never
    }).pipe(Effect.scoped),
    { home, onEvent: (event) => showEvent(unquoted(event)) }
  )
