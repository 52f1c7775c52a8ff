import { expect, it } from "@effect/vitest"
import * as Chat from "effect/ai/Chat"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { type ApiMode, Locum, type LocumConfig } from "locum"
import { execFile, execFileSync } from "node:child_process"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { failure, scratchHome, until } from "../support/rig.ts"
import { cli, freePort, program } from "./programs.ts"

/** A real llama.cpp server on a tiny model, whose replies follow markers in the prompt. */
const llama = Effect.fnUntraced(function* (api_mode: ApiMode) {
  const model = join(yield* scratchHome(), "tiny.gguf")
  execFileSync(process.execPath, [fileURLToPath(new URL("make-tiny-gguf.mjs", import.meta.url)), model])
  const port = yield* freePort
  const api_key = `key-of-${port}`
  const flags = `--host 127.0.0.1 --port ${port} --api-key ${api_key} -c 4096 -np 1 -t 1 --offline --no-webui`
  const { kill } = yield* program("llama-server", ["-m", model, ...flags.split(" ")])
  const isUp = Effect.promise(() =>
    fetch(`http://127.0.0.1:${port}/health`).then(
      ({ ok }) => ok,
      () => false
    )
  )
  yield* until(() => isUp, 60_000)
  return {
    kill,
    entry: {
      provider: "llamacpp",
      model: `tiny-${api_mode}`,
      base_url: `http://127.0.0.1:${port}/v1`,
      api_key,
      api_mode
    }
  }
})

type Entry = Effect.Success<ReturnType<typeof llama>>["entry"]

const chain = ({ model, ...main }: Entry, ...fallback_providers: Array<Entry>): LocumConfig => ({
  model: { ...main, default: model },
  fallback_providers
})
const on = (config: LocumConfig) => Effect.provide(Locum.layer({ config, env: {}, onEvent: () => Effect.void }))

const Weather = Toolkit.make(
  Tool.make("get_weather", { parameters: Schema.Struct({ city: Schema.String }), success: Schema.String })
)

it.live.each([
  ["chat_completions", "anthropic_messages"],
  ["anthropic_messages", "codex_responses"],
  ["codex_responses", "chat_completions"]
] as const)("a tool call made over %s is finished over %s once the first server is killed", ([from, to]) =>
  Effect.gen(function* () {
    const [first, second] = [yield* llama(from), yield* llama(to)]
    const cities: Array<string> = []
    const handlers = Weather.toLayer({ get_weather: ({ city }) => Effect.sync(() => `sunny ${cities.push(city)}`) })
    const [opening, closing] = yield* Effect.gen(function* () {
      const chat = yield* Chat.empty
      const called = yield* chat.generateText({ prompt: "[tool] Weather in Paris?", toolkit: Weather })
      yield* first.kill
      return [called, yield* chat.generateText({ prompt: [], toolkit: Weather })] as const
    }).pipe(Effect.provide(handlers), on(chain(first.entry, second.entry)))

    expect(cities).toEqual(["Paris"])
    expect(closing.text).toBe("Hello from tiny.")
    expect([opening, closing].map((reply) => Locum.answeredBy(reply)?.model)).toEqual([`tiny-${from}`, `tiny-${to}`])
  })
)

it.live.each(["chat_completions", "anthropic_messages", "codex_responses"] as const)(
  "%s streams reasoning and text over two turns, and its errors are understood",
  (protocol) =>
    Effect.gen(function* () {
      const { entry } = yield* llama(protocol)
      const turns = Effect.flatMap(Chat.empty, (chat) =>
        Effect.replicateEffect(Stream.runCollect(chat.streamText({ prompt: "[think] Hi" })), 2)
      )
      for (const parts of yield* on(chain(entry))(turns)) {
        const said = (type: string) =>
          parts.map((part) => (part.type === type && "delta" in part ? part.delta : "")).join("")
        expect([said("reasoning-delta").trim(), said("text-delta")]).toEqual(["Thinking.", "Hello from tiny."])
      }
      expect((yield* on(chain({ ...entry, api_key: "wrong-key" }))(failure)).kind).toBe("auth")
      const tooLong = yield* Effect.flip(on(chain(entry))(LanguageModel.generateText({ prompt: "x".repeat(5000) })))
      expect(Locum.errorOf(tooLong)?._tag).toBe("ContextOverflowError")
    })
)

it.live("a server killed in mid-stream gives a typed error with what it had said", () =>
  Effect.gen(function* () {
    const { entry, kill } = yield* llama("chat_completions")
    const error = yield* LanguageModel.streamText({ prompt: "[long]" }).pipe(
      Stream.runForEach(({ type }) => (type === "text-delta" ? kill : Effect.void)),
      on(chain(entry)),
      Locum.unwrapErrors,
      Effect.flip
    )
    expect(error).toMatchObject({ _tag: "PartialOutputError", partial: [{ text: expect.stringContaining("la") }] })
  })
)

it.live("locum chat fails over from a killed server", () =>
  Effect.gen(function* () {
    const [first, second] = [yield* llama("chat_completions"), yield* llama("anthropic_messages")]
    const home = yield* scratchHome({ "config.yaml": JSON.stringify(chain(first.entry, second.entry)) })
    const chat = Effect.promise(async () => {
      const args = [cli, "chat", "--home", home, "--json", "Hi"]
      return JSON.parse((await promisify(execFile)(process.execPath, args, { env: {} })).stdout)
    })
    expect(yield* chat).toMatchObject({ text: "Hello from tiny.", model: "tiny-chat_completions" })
    yield* first.kill
    expect(yield* chat).toMatchObject({ text: "Hello from tiny.", model: "tiny-anthropic_messages" })
  })
)
