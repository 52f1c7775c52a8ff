import * as AiError from "effect/ai/AiError"
import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Response from "effect/ai/Response"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { type Call, Failover } from "../failover/Failover.ts"
import type { Selector } from "../resolve/route.ts"
import { ActiveChain, makeActiveChain } from "./ActiveChain.ts"
import { failAsAiError } from "./ai-error.ts"
import { CurrentCallOptions } from "./call-options.ts"
import { withPlainPrompts } from "./plain-prompt.ts"
import { requestOf } from "./request.ts"
import { partsOf, streamPartsOf } from "./response.ts"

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

        const callOf = (method: string, provider: LanguageModel.ProviderOptions) =>
          Effect.flatMap(CurrentCallOptions, (options) =>
            Effect.try({
              try: (): Call => ({
                selector: active.get(),
                request: requestOf(provider, options),
                conversation: options.conversation,
                midStream: options.midStream
              }),
              catch: (error) => {
                const reason = new AiError.InvalidUserInputError({ description: String(error) })
                return AiError.make({ module: "Locum", method, reason })
              }
            })
          )

        const model = yield* LanguageModel.make({
          generateText: (provider) =>
            Effect.flatMap(callOf("generateText", provider), (call) =>
              Effect.matchEffect(failover.generate(call), {
                onSuccess: (reply) => Effect.succeed(partsOf(reply, call.request.format !== undefined)),
                onFailure: (error) => failAsAiError("generateText", error)
              })
            ),

          streamText: (provider) =>
            Stream.callback<ReadonlyArray<Response.StreamPartEncoded>, AiError.AiError>(
              (queue) => {
                const convert = streamPartsOf()
                return callOf("streamText", provider).pipe(
                  Effect.flatMap((call) =>
                    Effect.catch(
                      failover.stream(call, (events) => Effect.asVoid(Queue.offer(queue, convert(events)))),
                      (error) => failAsAiError("streamText", error)
                    )
                  ),
                  Effect.withParentSpan(provider.span, { captureStackTrace: false }),
                  Queue.into(queue)
                )
              },
              { bufferSize: 1 }
            ).pipe(Stream.flattenIterable)
        })

        return Context.make(LanguageModel.LanguageModel, withPlainPrompts(model)).pipe(Context.add(ActiveChain, active))
      })
    )
  )
