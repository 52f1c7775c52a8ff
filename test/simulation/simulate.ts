import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Response from "effect/ai/Response"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as HttpClient from "effect/http/HttpClient"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Random from "effect/Random"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as TestClock from "effect/testing/TestClock"
import { Locum, type LocumError } from "../../src/index.ts"
import { diceOf } from "./dice.ts"
import { type Call, configOf, envOf, type Scenario, scenarioOf } from "./scenario.ts"
import { makeWorld, type Sent } from "./world.ts"

/** One call, as its caller saw it. */
export interface Heard {
  readonly call: Call
  readonly parts: Array<Response.AnyPart>
  outcome: "answered" | "failed" | "interrupted" | "crashed" | "hung"
  error?: LocumError | string | undefined
  endedAt: number
}

export interface History {
  readonly scenario: Scenario
  readonly sent: ReadonlyArray<Sent>
  readonly heard: ReadonlyArray<Heard>
  /** Sleeps still waiting once every call has ended. */
  readonly timersLeft: number
}

const toolkit = Toolkit.make(Tool.make("note", { parameters: Schema.Struct({ text: Schema.String }) }))

const chainFor = ({ role, pin }: Call) => {
  const route = pin && { provider: pin.site.entry.provider, model: pin.model }
  if (role === "main") return Locum.conversation()
  return role === "delegate" ? Locum.delegate(route) : role === "cron" ? Locum.cron(route) : Locum.task(role)
}

const ask = ({ call, parts }: Heard) => {
  const options = {
    prompt: `Question ${call.id}`,
    toolkit: call.usesTool ? toolkit : Toolkit.empty,
    disableToolCallResolution: true
  } as const
  const asked = call.stream
    ? Stream.runForEach(LanguageModel.streamText(options), (part) => Effect.sync(() => parts.push(part)))
    : Effect.map(LanguageModel.generateText(options), ({ content }) => void parts.push(...content))
  return Effect.provide(asked, chainFor(call))
}

const play = Effect.fnUntraced(function* (heard: Heard) {
  yield* Effect.sleep(heard.call.at)
  const { interruptAfter } = heard.call
  const exit = yield* Effect.exit(
    interruptAfter === undefined ? Effect.asSome(ask(heard)) : Effect.timeoutOption(ask(heard), interruptAfter)
  )
  heard.endedAt = yield* Clock.currentTimeMillis
  if (Exit.isSuccess(exit)) {
    heard.outcome = Option.isSome(exit.value) ? "answered" : "interrupted"
  } else {
    const error = Option.getOrUndefined(Cause.findErrorOption(exit.cause))
    const own = error && Locum.errorOf(error)
    heard.outcome = own === undefined || own._tag === "ConfigError" ? "crashed" : "failed"
    heard.error = own ?? Cause.pretty(exit.cause)
  }
})

/** Plays one schedule. The same seed gives the same history. */
export const simulate = (seed: number): Effect.Effect<History, LocumError> =>
  Effect.gen(function* () {
    const dice = diceOf(seed)
    const scenario = scenarioOf(dice)
    const clock = yield* TestClock.testClockWith(Effect.succeed)
    const { client, log } = makeWorld(scenario, dice, clock)
    const services = yield* Layer.build(
      Locum.layer({
        config: configOf(scenario),
        env: envOf(scenario),
        httpClient: Layer.succeed(HttpClient.HttpClient, client),
        onEvent: () => Effect.void
      })
    )
    const heard = scenario.calls.map((call): Heard => ({ call, parts: [], outcome: "hung", endedAt: Infinity }))
    const calls = Effect.forEach(heard, play, { concurrency: "unbounded", discard: true })
    const playing = yield* Effect.forkScoped(
      Effect.map(Effect.provideContext(calls, services), () => clock.stateUnsafe().sleeps.length)
    )
    yield* clock.adjust("1 day")
    const exit = playing.pollUnsafe()
    const timersLeft = exit !== undefined && Exit.isSuccess(exit) ? exit.value : 0
    return { scenario, sent: log, heard: heard.map((one) => ({ ...one })), timersLeft }
  }).pipe(Effect.scoped, Random.withSeed(seed), Effect.provide(TestClock.layer({ warningDelay: "1 hour" })))
