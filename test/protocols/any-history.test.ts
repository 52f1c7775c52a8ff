import { afterAll, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { startFake } from "locum/testing"
import { efforts } from "../../src/core/effort.ts"
import type { Message, Request, Tool } from "../../src/core/request.ts"
import { makeRegistry } from "../../src/providers/registry.ts"
import { traitsOf } from "../../src/providers/rules.ts"
import { type Service, services } from "./services.ts"
import { assistant, call, image, render, result, system, thought, user, weather } from "./wire.ts"

const variant = (name: string, model: string): ReadonlyArray<Service> =>
  services
    .filter((service) => service.name === name)
    .map((service) => ({ ...service, name: `${name} ${model}`, model }))

const targets = [
  ...services,
  ...["o3", "gpt-5", "gpt-5.6-sol"].flatMap((model) => variant("Chat", model)),
  ...["gpt-4.1", "gpt-6-sol"].flatMap((model) => variant("Responses", model)),
  ...["claude-opus-4-8", "claude-opus-5-5", "claude-fable-5-1", "claude-opus-4-1"].flatMap((model) =>
    variant("Messages", model)
  ),
  ...["gemini-2.0-flash", "gemini-2.5-pro", "gemini-2.5-flash-lite", "gemini-3-pro-preview"].flatMap((model) =>
    variant("Gemini", model)
  ),
  ...[
    "anthropic.claude-haiku-4-5-20251001-v1:0",
    "meta.llama4-maverick-17b-instruct-v1:0",
    "amazon.nova-pro-v1:0"
  ].flatMap((model) => variant("Converse", model))
]

const foreign = { origin: "elsewhere", data: "c2lnbmVk" }
const ids = ["call_1", "functions.Bash:0", `call_x|${"a+/=".repeat(112)}`, ""]

const pieces: ReadonlyArray<Message> = [
  system("Be brief."),
  user("Hello"),
  user(" \n"),
  user("Half \ud83d a pair", { ...image, mediaType: "image/jpg" }),
  assistant("Sure."),
  assistant(""),
  assistant(thought("Hm", foreign)),
  assistant(thought("Hm"), "So.", image),
  assistant(thought("Hm", foreign), ...ids.map((id) => call(id, "weather", foreign))),
  assistant(call("call_1"), call("call_1", "9 odd/name")),
  ...ids.map((id) => assistant(call(id))),
  ...ids.map((id) => result(id)),
  result("call_1", ""),
  result("call_1", "", true),
  result("call_1", image),
  result("functions.Bash:0", image, true)
]

const oddTool: Tool = {
  name: "9 odd/name",
  description: "",
  strict: true,
  parameters: {
    anyOf: [{ type: "object", properties: { list: { type: "array" }, kind: { const: "a" } } }, { type: "object" }]
  }
}

const Case = Schema.Struct({
  pieces: Schema.Array(Schema.Literals(pieces.map((_, index) => index))).check(Schema.isMaxLength(12)),
  tools: Schema.Boolean,
  stream: Schema.Boolean,
  json: Schema.Literals(["no", "any", "schema"]),
  toolChoice: Schema.optional(Schema.Literals(["auto", "none", "required"])),
  effort: Schema.optional(Schema.Literals(efforts)),
  maxTokens: Schema.optional(Schema.Literals([1, 1024, 1500, 1_000_000])),
  temperature: Schema.optional(Schema.Literals([0, 1.5])),
  topP: Schema.optional(Schema.Literal(0.5))
})

const registry = makeRegistry([])

for (const { name, provider, protocol, model, dialect } of targets) {
  const fake = await startFake("Fine", { dialect })
  afterAll(fake.close)
  const traits = traitsOf(registry.find(provider), model, protocol)

  it.live.prop(
    `${name} accepts any history and any settings`,
    [Case],
    ([{ pieces: chosen, tools, stream, json, ...settings }]) =>
      Effect.promise(async () => {
        const request: Request = {
          ...settings,
          messages: chosen.flatMap((index) => pieces[index] ?? []),
          tools: tools ? [weather, oddTool] : undefined,
          format:
            json === "no" ? undefined : { name: "a reply", schema: json === "schema" ? weather.parameters : undefined }
        }
        const before = JSON.stringify(request)
        const target = { baseUrl: fake.entry(protocol).base_url, model, traits, stream }
        const { url, headers, text } = render(protocol, request, target)
        const response = await fetch(url, {
          method: "POST",
          headers: { ...headers, authorization: "Bearer key", "content-type": "application/json" },
          body: text
        })
        await response.arrayBuffer()
        expect([response.status, fake.requests.at(-1)?.rejection]).toEqual([200, undefined])
        expect(JSON.stringify(request)).toBe(before)
        expect(render(protocol, request, target).text).toBe(text)
      }),
    { arbitrary: { seed: 1, runs: 40, size: 12 } }
  )
}
