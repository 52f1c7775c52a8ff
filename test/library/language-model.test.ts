import { expect, it } from "@effect/vitest"
import * as Chat from "effect/ai/Chat"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Metric from "effect/Metric"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as Tracer from "effect/Tracer"
import { Locum } from "locum"
import { makeFake, Step } from "locum/testing"
import { ask, call, rig } from "../support/rig.ts"

const Weather = Toolkit.make(
  Tool.make("weather", { parameters: Schema.Struct({ city: Schema.String }), success: Schema.String })
)

it.effect.each(["generateText", "streamText"] as const)(
  "a Chat keeps its history through a failover with %s, and runs the tool once",
  (method) =>
    Effect.gen(function* () {
      const a = [Step.answer({ toolCalls: [{ name: "weather", arguments: { city: "Oslo" } }] }), Step.fail("transient")]
      const { within, b } = yield* rig({ a, b: "Snow." }, { b: { api_mode: "anthropic_messages" } })
      const cities: Array<string> = []
      const handlers = Weather.toLayer({ weather: ({ city }) => Effect.sync(() => `snow in ${cities.push(city)}`) })
      const chat = yield* Chat.empty
      const turn = (prompt: string | []) =>
        method === "generateText"
          ? Effect.asVoid(chat.generateText({ prompt, toolkit: Weather }))
          : Stream.runDrain(chat.streamText({ prompt, toolkit: Weather }))
      yield* within(Effect.provide(Effect.andThen(turn("Weather?"), turn([])), handlers))
      expect(cities).toEqual(["Oslo"])
      expect(b.requests[0]?.body.messages).toMatchObject([
        { role: "user" },
        { role: "assistant", content: [{ type: "tool_use", input: { city: "Oslo" } }] },
        { role: "user", content: [{ type: "tool_result" }] }
      ])
    })
)

it.effect.each([
  '{"age":7}',
  '```json\n{"age":7}\n```',
  'Here:\n```\n{"age":7}\n```\nDone.',
  '<think>Hm</think>{"age":7}'
])("generateObject reads %j from a fallback", (b) =>
  Effect.gen(function* () {
    const locum = yield* rig({ a: Step.fail("capacity"), b })
    const schema = Schema.Struct({ age: Schema.Int })
    expect((yield* locum.within(LanguageModel.generateObject({ prompt: "Age?", schema }))).value).toEqual({ age: 7 })
    expect(JSON.stringify(locum.b.requests[0]?.body.response_format)).toContain('"age"')
  })
)

it.effect("generateObject reads all that its JSON Schema allows", () =>
  Effect.gen(function* () {
    const { within } = yield* rig({ a: '{"born":"2020-01-02T00:00:00.000Z","pet":null,"note":"```a```"}' })
    const schema = Schema.Struct({ born: Schema.Date, pet: Schema.optional(Schema.String), note: Schema.String })
    const { value } = yield* within(LanguageModel.generateObject({ prompt: "Who?", schema }))
    expect(value).toEqual({ born: new Date("2020-01-02"), pet: undefined, note: "```a```" })
  })
)

const unresolved = { prompt: "Weather?", toolkit: Weather, disableToolCallResolution: true } as const
const withWeather = Effect.provide(Weather.toLayer({ weather: () => Effect.succeed("snow") }))

it.effect("a streamed call has the parts that Effect's own providers give, and an id of its own", () =>
  Effect.gen(function* () {
    const weather = { id: "call_0", name: "weather", arguments: { city: "Oslo" } }
    const { within } = yield* rig({ a: Step.answer({ toolCalls: [weather, weather] }) })
    const parts = yield* within(withWeather(Stream.runCollect(LanguageModel.streamText(unresolved))))
    expect(parts.slice(1, 5)).toMatchObject([
      { type: "tool-params-start", id: "call_0", name: "weather" },
      { type: "tool-params-delta", id: "call_0", delta: '{"city":"Oslo"}' },
      { type: "tool-params-end", id: "call_0" },
      { type: "tool-call", id: "call_0" }
    ])
    expect(parts[8]).toMatchObject({ type: "tool-call", id: expect.not.stringMatching(/^call_0$/) })
  })
)

it.effect("a call to a tool that was not offered is a ToolNotFoundError, unless the caller judges it", () =>
  Effect.gen(function* () {
    const { within } = yield* rig({ a: Step.answer({ toolCalls: [{ name: "tides", arguments: {} }] }) })
    const reason = { _tag: "ToolNotFoundError", toolName: "tides", availableTools: ["weather"] }
    const errors = Effect.all([
      Effect.flip(LanguageModel.generateText(unresolved)),
      Effect.flip(Stream.runDrain(LanguageModel.streamText(unresolved)))
    ])
    expect(yield* within(withWeather(errors))).toMatchObject([{ reason }, { reason }])
    const deferred = LanguageModel.generateText({ ...unresolved, toolCallValidation: "deferred" })
    expect((yield* within(withWeather(deferred))).toolCalls).toMatchObject([{ name: "tides" }])
  })
)

it.effect("a tool marked strict is sent as strict", () =>
  Effect.gen(function* () {
    const toolkit = Toolkit.make(Weather.tools.weather.annotate(Tool.Strict, true))
    const { within, a } = yield* rig({})
    yield* within(withWeather(LanguageModel.generateText({ prompt: "Weather?", toolkit })))
    expect(a.requests[0]?.body.tools).toMatchObject([{ function: { strict: true } }])
  })
)

const sendFile = (mediaType: string, data: string | URL | Uint8Array) =>
  LanguageModel.generateText({ prompt: [{ role: "user", content: [{ type: "file", mediaType, data }] }] })

it.effect.each([
  ["café au lait", Buffer.from("café au lait")],
  ["café au lait", "Y2Fmw6kgYXUgbGFpdA=="],
  ["café au lait", "data:text/plain;charset=utf-8;base64,Y2Fmw6kgYXUgbGFpdA=="],
  ["café au lait", new URL("data:text/plain,caf%C3%A9%20au%20lait")],
  ["café au lait", "café au lait"],
  ["hello", "hello"]
] as const)("the text file %s arrives whole from %s", ([text, data]) =>
  Effect.gen(function* () {
    const { within, a } = yield* rig({})
    yield* within(sendFile("text/plain", data))
    expect(a.requests[0]?.body.messages).toEqual([{ role: "user", content: `[Attached file]\n${text}` }])
  })
)

it.effect.each(["./cat.png", new URL("file:///cat.png")])("an image at %s is refused before any request", (data) =>
  Effect.gen(function* () {
    const { within, a } = yield* rig({})
    const { reason } = yield* Effect.flip(within(sendFile("image/png", data)))
    expect([reason._tag, a.count]).toEqual(["InvalidUserInputError", 0])
  })
)

it.effect("a pin is a name, fields or a config entry, and one that names nothing keeps the fallbacks", () =>
  Effect.gen(function* () {
    const { within, c } = yield* rig({ a: Step.fail("capacity") })
    const pins = ["c:other", { baseUrl: `${c.url}/v1`, model: "m", apiKey: "plain" }, c.entry(), { provider: "" }]
    const said = yield* Effect.forEach(pins, (pin) => within(Effect.provide(ask, Locum.cron(pin))))
    expect(said).toEqual(["from c", "from c", "from c", "from b"])
    expect(c.requests.map(({ key }) => key)).toEqual(["key-of-c", "plain", c.key])
  })
)

it.effect("options provided to the layer are its defaults, and an undefined option changes nothing", () =>
  Effect.gen(function* () {
    const { config, a } = yield* rig({})
    yield* ask.pipe(
      Effect.provide(Locum.options({ maxTokens: undefined, temperature: 1 })),
      Effect.provide(Layer.provide(Locum.layer({ config }), Locum.options({ maxTokens: 7, temperature: 0 })))
    )
    expect(a.requests[0]?.body).toMatchObject({ max_tokens: 7, temperature: 1 })
  })
)

it.effect("a result names who answered and what it used", () =>
  Effect.gen(function* () {
    const b = Step.answer({ text: "Hi", usage: { input: 12, output: 5, cacheRead: 4 } })
    const reply = yield* (yield* rig({ a: Step.fail("auth"), b })).within(call)
    expect(reply.usage).toMatchObject({ inputTokens: { total: 12, uncached: 8 }, outputTokens: { total: 5 } })
    expect(Locum.answeredBy(reply)).toMatchObject({ provider: "b", model: "model-b", attempts: { length: 2 } })
    expect(Locum.answeredBy(reply)?.usage).not.toHaveProperty("cost")
  })
)

it.effect.each([
  ["capacity", "QuotaExhaustedError", "out of credit"],
  ["auth", "AuthenticationError", "bad key"]
] as const)("%s is the nearest AiError, and its own tag once unwrapped", ([kind, reason, handled]) =>
  Effect.gen(function* () {
    const { within } = yield* rig({ a: Step.fail(kind), b: Step.fail(kind) })
    const error = yield* Effect.flip(within(ask))
    expect([error.reason._tag, error.message]).toEqual([reason, expect.stringMatching(/^a:model-a /)])
    expect(JSON.stringify(error)).toContain("a:model-a ")
    const outcome = yield* within(ask).pipe(
      Locum.unwrapErrors,
      Effect.catchTags({
        CapacityError: () => Effect.succeed("out of credit"),
        AuthError: () => Effect.succeed("bad key")
      })
    )
    expect(outcome).toBe(handled)
  })
)

it.effect("the caller's options beat the route's, and nest", () =>
  Effect.gen(function* () {
    const { within, a } = yield* rig({}, { a: { max_tokens: 50, reasoning_effort: "low" } })
    yield* within(ask)
    yield* ask.pipe(
      Effect.provide(Locum.options({ maxTokens: 7 })),
      Effect.provide(Locum.options({ reasoning: "high" })),
      within
    )
    expect(a.requests.map(({ body }) => [body.max_tokens, body.reasoning_effort])).toEqual([
      [50, "low"],
      [7, "high"]
    ])
  })
)

it.effect("switching moves one conversation and its sub-agents, and keeps the fallbacks", () =>
  Effect.gen(function* () {
    const locum = yield* rig({ c: ["from c", "from c", Step.fail("capacity")] })
    const talk = Effect.gen(function* () {
      const route = yield* Locum.switchModel("c:other")
      return [route, yield* ask, yield* Effect.provide(ask, Locum.delegate()), yield* ask]
    })
    const said = yield* locum.within(Effect.provide(talk, Locum.conversation()))
    expect(said).toEqual([{ provider: "c", model: "other" }, "from c", "from c", "from b"])
    expect(yield* locum.ask).toBe("from a")
  })
)

it.effect("switching to a bare model stays on the provider, and to an unusable one changes nothing", () =>
  Effect.gen(function* () {
    const { within } = yield* rig({})
    yield* within(Locum.switchModel("c:other"))
    expect(yield* within(Locum.switchModel("third"))).toEqual({ provider: "c", model: "third" })
    const error = yield* Effect.flip(within(Locum.switchModel("anthropic:claude-haiku-4-5")))
    expect([error.message, yield* within(ask)]).toEqual([expect.stringContaining("ANTHROPIC_API_KEY"), "from c"])
  })
)

it.effect("providers can be given as layers", () =>
  Effect.gen(function* () {
    const [one, two] = [yield* makeFake(Step.fail("capacity")), yield* makeFake("from two")]
    const providers = Layer.mergeAll(
      Locum.provider({ name: "one", base_url: one.url, env_vars: ["ONE_KEY"] }),
      Locum.provider({ name: "two", base_url: two.url, env_vars: ["TWO_KEY"] })
    )
    const config = { model: { provider: "one", default: "m" }, fallback_providers: ["two:m"] }
    const layer = Locum.layer({ config, env: { ONE_KEY: "one-key", TWO_KEY: "two-key" }, onEvent: () => Effect.void })
    expect(yield* Effect.provide(ask, Layer.provide(layer, providers))).toBe("from two")
    expect([one.requests[0]?.key, two.requests[0]?.key]).toEqual(["one-key", "two-key"])
  })
)

it.effect("a provider's layer is checked as a plugin is", () =>
  Effect.gen(function* () {
    const layer = Layer.provide(Locum.layer({ config: {} }), Locum.provider({ name: "one", base_url: "one.test/v1" }))
    expect((yield* Effect.flip(Layer.build(layer))).message).toMatch(/^Locum.provider one: [^]*base_url/)
  })
)

it.effect("a stream's errors can be caught by tag", () =>
  Effect.gen(function* () {
    const { within } = yield* rig({ a: Step.cut({ after: "Hal" }) })
    const last = LanguageModel.streamText({ prompt: "Hi" }).pipe(
      Locum.unwrapStreamErrors,
      Stream.catchTag("PartialOutputError", ({ partial }) => Stream.succeed(partial)),
      Stream.runLast
    )
    expect(yield* within(last)).toMatchObject({ value: [{ text: "Hal" }] })
  })
)

it.effect("onEvent may be a plain function", () =>
  Effect.gen(function* () {
    const tags: Array<string> = []
    const locum = yield* rig({ a: Step.fail("capacity") }, { onEvent: ({ _tag }) => void tags.push(_tag) })
    expect([yield* locum.ask, tags]).toEqual(["from b", ["Switched"]])
  })
)

it.effect("two layers in one application keep to their own configs", () =>
  Effect.gen(function* () {
    const layerOn = Effect.fnUntraced(function* (text: string) {
      const { model, ...entry } = (yield* makeFake(text)).entry()
      return Locum.layer({ config: { model: { ...entry, default: model } } })
    })
    const [outer, inner] = [yield* layerOn("outer"), yield* layerOn("inner")]
    expect(yield* Effect.provide(Effect.all([ask, Effect.provide(ask, inner)]), outer)).toEqual(["outer", "inner"])
  })
)

it.effect("events come as a stream too, and a handler that throws costs no answer", () =>
  Effect.gen(function* () {
    const { within } = yield* rig({ a: Step.fail("capacity") }, { onEvent: () => Effect.die("a bug") })
    const first = yield* Effect.forkChild(within(Stream.runHead(Locum.events)), { startImmediately: true })
    expect(yield* within(ask)).toBe("from b")
    expect(yield* Fiber.join(first)).toMatchObject({ value: { _tag: "Switched" } })
  })
)

it.effect("there is a span for the call and each attempt, and a count by route and kind", () =>
  Effect.gen(function* () {
    const spans: Array<Tracer.NativeSpan> = []
    const tracer = Tracer.make({
      span: (options) => spans[spans.push(new Tracer.NativeSpan(options)) - 1] as Tracer.Span
    })
    const { within } = yield* rig({ a: Step.fail("capacity") })
    const metrics = yield* Effect.andThen(within(ask), Metric.snapshot).pipe(
      Effect.withTracer(tracer),
      Effect.provideService(Metric.MetricRegistry, new Map())
    )
    expect(spans.map(({ name }) => name)).toEqual([
      "LanguageModel.generateText",
      "Locum.call",
      "chat model-a",
      "chat model-b"
    ])
    expect(spans.map(({ attributes }) => Object.fromEntries(attributes)).slice(2)).toMatchObject([
      { "gen_ai.provider.name": "a", "error.type": "capacity" },
      { "gen_ai.request.model": "model-b", "gen_ai.usage.output_tokens": expect.any(Number) }
    ])
    expect(metrics.filter(({ id }) => id === "locum_attempts_total")).toMatchObject([
      { attributes: { provider: "a", outcome: "capacity" }, state: { count: 1 } },
      { attributes: { provider: "b", outcome: "ok" }, state: { count: 1 } }
    ])
  })
)
