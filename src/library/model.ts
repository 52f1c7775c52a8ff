import * as AiError from "effect/ai/AiError"
import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Response from "effect/ai/Response"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { type Call, type Deliver, Failover } from "../failover/Failover.ts"
import type { Selector } from "../resolve/route.ts"
import { ActiveChain, makeActiveChain } from "./ActiveChain.ts"
import { failAsAiError, unknownTool } from "./ai-error.ts"
import { CurrentCallOptions } from "./call-options.ts"
import { requestOf } from "./request.ts"
import { partsOf, streamPartsOf } from "./response.ts"
import { outputOf } from "./schemas.ts"
import { withShortcuts } from "./shortcuts.ts"

export type Model = LanguageModel.LanguageModel | ActiveChain

/** A `LanguageModel` on the chain that `select` names. Tools run outside the loop, so failover never runs one twice. */
export const layerModel = <R = never>(
  select: Effect.Effect<() => Selector, never, R>
): Layer.Layer<Model, never, Failover | R> =>
  Layer.fresh(
    Layer.effectContext(
      Effect.gen(function* () {
        const failover = yield* Failover
        const active = makeActiveChain(yield* select)
        const defaults = yield* CurrentCallOptions

        const callOf = (method: string, provider: LanguageModel.ProviderOptions) =>
          Effect.flatMap(CurrentCallOptions, (given) =>
            Effect.try({
              try: (): Call => {
                const options = { ...defaults, ...given }
                const { conversation, midStream } = options
                return { selector: active.get(), request: requestOf(provider, options), conversation, midStream }
              },
              catch: (error) => {
                const reason = new AiError.InvalidUserInputError({
                  description: error instanceof Error ? error.message : String(error)
                })
                return AiError.make({ module: "Locum", method, reason })
              }
            })
          )

        const make = LanguageModel.make({
          codecTransformer: outputOf,

          generateText: (provider) =>
            Effect.flatMap(callOf("generateText", provider), (call) =>
              Effect.matchEffect(failover.generate(call), {
                onSuccess: (reply) =>
                  unknownTool("generateText", provider, reply.parts) ??
                  Effect.succeed(partsOf(reply, call.request.format !== undefined)),
                onFailure: (error) => failAsAiError("generateText", error)
              })
            ),

          streamText: (provider) =>
            Stream.callback<ReadonlyArray<Response.StreamPartEncoded>, AiError.AiError>(
              (queue) => {
                const convert = streamPartsOf()
                const deliver: Deliver = (events) => {
                  const error = unknownTool("streamText", provider, events)
                  return Effect.asVoid(error ? Queue.fail(queue, error) : Queue.offer(queue, convert(events)))
                }
                return callOf("streamText", provider).pipe(
                  Effect.flatMap((call) =>
                    Effect.catch(failover.stream(call, deliver), (error) => failAsAiError("streamText", error))
                  ),
                  Effect.withParentSpan(provider.span, { captureStackTrace: false }),
                  Queue.into(queue)
                )
              },
              { bufferSize: 1 }
            ).pipe(Stream.flattenIterable)
        })

        const model = yield* withShortcuts(make)
        return Context.make(LanguageModel.LanguageModel, model).pipe(Context.add(ActiveChain, active))
      })
    )
  )
