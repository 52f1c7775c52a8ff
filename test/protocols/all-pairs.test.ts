import { describe, expect, it } from "@effect/vitest"
import * as Chat from "effect/ai/Chat"
import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Prompt from "effect/ai/Prompt"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as TestClock from "effect/testing/TestClock"
import { Locum } from "locum"
import { type Fake, makeFake, Step } from "locum/testing"
import { makeRegistry } from "../../src/providers/registry.ts"
import { type Service, services } from "./services.ts"
import { pixel } from "./wire.ts"

const Weather = Toolkit.make(
  Tool.make("weather.now", { parameters: Schema.Struct({ city: Schema.String }), success: Schema.String })
)

const registry = makeRegistry([])

/** Locum on a chain of fakes, each behind a profile with its real provider's quirks. */
const layerOn = (routes: ReadonlyArray<readonly [Service, Fake]>) => {
  const profiles = routes.map(([{ provider, protocol, model }, fake], index) => {
    const { quirks, rules } = registry.find(provider) ?? {}
    const { base_url } = fake.entry(protocol)
    return {
      name: `route${index}`,
      api_mode: protocol,
      base_url,
      env_vars: ["KEY"],
      default_model: model,
      quirks,
      rules
    }
  })
  const [main, ...others] = profiles.map(({ name, default_model }) => ({ provider: name, model: default_model }))
  return Locum.layer({
    env: { KEY: "a-key-for-the-fakes" },
    onEvent: () => Effect.void,
    config: { model: main, fallback_providers: others, agent: { reasoning_effort: "medium" } }
  }).pipe(Layer.provide(Layer.mergeAll(Layer.empty, ...profiles.map((profile) => Locum.provider(profile)))))
}

const sealsIn = (fake: Fake, request: number): Array<string> =>
  Array.from(
    JSON.stringify(fake.requests.at(request)?.body).matchAll(
      /"(?:signature|thought_?[sS]ignature|encrypted_content)":"([^"]+)"/g
    ),
    ([, seal = ""]) => seal
  ).filter((seal) => seal !== "skip_thought_signature_validator")

/** Calls the tool once for each city, under the name by which it was offered. */
const calls =
  (reasoning: string, ...cities: ReadonlyArray<string>) =>
  (body: unknown) => {
    const [name = ""] = /weather_now_\w+/.exec(JSON.stringify(body)) ?? []
    return Step.answer({ reasoning, toolCalls: cities.map((city) => ({ name, arguments: { city } })) })
  }

const play = (...steps: ReadonlyArray<Step | ((body: unknown) => Step)>) => {
  let next = 0
  return ({ body }: { readonly body: unknown }) => {
    const step = steps[next++] ?? Step.empty()
    return typeof step === "function" ? step(body) : step
  }
}

const opening: Prompt.RawInput = [
  { role: "system", content: "Be brief." },
  {
    role: "user",
    content: [
      { type: "text", text: "Weather here?" },
      { type: "file", mediaType: "image/png", data: pixel }
    ]
  }
]

const pairs = services.flatMap((a) =>
  services
    .filter((b) => (!a.variant && !b.variant) || a.name === "Messages" || b.name === "Messages")
    .map((b) => [`${a.name} to ${b.name}`, a, b] as const)
)

describe.each(["generateText", "streamText"] as const)("a tool loop passes there and back with %s", (method) => {
  it.effect.each(pairs)("%s", ([, a, b]) =>
    Effect.gen(function* () {
      const throttled = Step.fail("rate_limit", { retryAfter: 30 })
      const first = yield* makeFake(
        play(calls("A's thought", "Oslo", "北京"), throttled, calls("A again", "Rome"), Step.answer("Done")),
        a
      )
      const second = yield* makeFake(play(calls("B's thought", "Lima", "Pune"), Step.answer("Bye")), b)
      const cities: Array<string> = []
      const handlers = Weather.toLayer({
        "weather.now": ({ city }) => Effect.sync(() => `report ${cities.push(city)} of ${city}`)
      })
      const chat = yield* Chat.empty
      const turn = (prompt: Prompt.RawInput) =>
        method === "generateText"
          ? Effect.asVoid(chat.generateText({ prompt, toolkit: Weather }))
          : Stream.runDrain(chat.streamText({ prompt, toolkit: Weather }))

      yield* Effect.gen(function* () {
        yield* turn(opening)
        yield* turn([])
        yield* TestClock.adjust("5 minutes")
        yield* turn([])
        yield* turn([])
        first.script(throttled)
        yield* turn("Thanks")
      }).pipe(
        Effect.provide([
          handlers,
          layerOn([
            [a, first],
            [b, second]
          ])
        ])
      )

      expect([...first.requests, ...second.requests].flatMap(({ rejection }) => rejection ?? [])).toEqual([])
      expect([first.count, second.count]).toEqual([5, 2])
      expect(cities.toSorted()).toEqual(["Lima", "Oslo", "Pune", "Rome", "北京"])
      const [toFirst = "", toSecond = ""] = [first, second].map((fake) => JSON.stringify(fake.requests.at(-1)?.body))
      for (const sent of [toFirst, toSecond]) {
        expect(sent).toContain(pixel)
        expect(sent.match(/report \d of /g)).toHaveLength(5)
      }
      expect(toFirst).not.toContain("B's thought")
      expect(toSecond).not.toContain("A's thought")
      // The fakes reject a seal that is foreign or altered, so any that got through is their own.
      expect(sealsIn(second, 0)).toEqual([])
      expect(sealsIn(first, -1).length > 0).toBe(a.seals === true)
      expect(sealsIn(first, -1)).toEqual(expect.arrayContaining(sealsIn(first, 1)))
      expect(sealsIn(second, -1).length > 0).toBe(b.seals === true)
      expect(sealsIn(second, -1).filter((seal) => toFirst.includes(seal))).toEqual([])
    })
  )
})

it.effect.each(services.map((service) => [service.name, service] as const))(
  "%s is told the schema of an object",
  ([, service]) =>
    Effect.gen(function* () {
      const fake = yield* makeFake('{"age":7,"tags":[]}', service)
      const schema = Schema.Struct({
        age: Schema.Int.check(Schema.isGreaterThan(0)),
        tags: Schema.Array(Schema.String),
        nickname: Schema.optionalKey(Schema.String)
      })
      const reply = yield* Effect.provide(
        LanguageModel.generateObject({ prompt: "Age?", schema }),
        layerOn([[service, fake]])
      )
      expect(reply.value).toEqual({ age: 7, tags: [] })
      expect(JSON.stringify(fake.requests[0]?.body)).toContain("nickname")
    })
)
