import { expect, it } from "@effect/vitest"
import * as Prompt from "effect/ai/Prompt"
import * as Effect from "effect/Effect"
import { Locum } from "locum"
import { type FakeRequest, Step } from "locum/testing"
import { rig } from "../support/rig.ts"

const round = (id: string): Array<Prompt.MessageEncoded> => [
  { role: "user", content: `question ${id}` },
  { role: "assistant", content: [{ type: "tool-call", id, name: "look", params: { id } }] },
  { role: "tool", content: [{ type: "tool-result", id, name: "look", result: `found ${id}`, isFailure: false }] },
  { role: "assistant", content: `answer ${id}` }
]
const history = Prompt.make([{ role: "system", content: "Be brief." }, ...["p", "q", "r", "s"].flatMap(round)])
const roles = (prompt: Prompt.Prompt) => prompt.content.map(({ role }) => role[0]).join("")

it.effect("summarises the middle on the compression task, keeping the start, the end and tool pairs whole", () =>
  Effect.gen(function* () {
    const { within, c } = yield* rig({ c: "Notes." }, { config: { auxiliary: { compression: { provider: "c" } } } })
    const { prompt, outcome, removed } = yield* within(Locum.compress(history, { keepLast: 2 }))
    expect([outcome, roles(prompt)]).toEqual(["summarised", "suat" + "u" + "ata"])
    expect(JSON.stringify(prompt.content[4])).toContain("Notes.")
    expect(removed).toEqual(history.content.slice(4, 14))
    expect(JSON.stringify(c.requests[0]?.body)).toMatch(/answer p.*found q.*question s/)
    expect(history.content).toHaveLength(17)
  })
)

it.effect.each([
  ["every provider fails", Step.fail("capacity")],
  ["the summary is blank", Step.answer({ finish: "length" })],
  ["the summariser refuses", Step.refuse()]
] as const)("says that it dropped the middle, and hands it back, when %s", ([, step]) =>
  Effect.gen(function* () {
    const { within } = yield* rig({ a: step, b: step })
    const { prompt, outcome, removed, reason } = yield* within(Locum.compress(history, { keepLast: 4 }))
    expect([outcome, prompt.content.length + removed.length - 1]).toEqual(["dropped", history.content.length])
    expect(reason).toContain("a:model-a")
  })
)

it.effect("summarises in parts a middle that is too long for the summariser", () =>
  Effect.gen(function* () {
    const a = ({ body }: FakeRequest) => {
      const found = JSON.stringify(body).match(/found \w/g) ?? []
      return found.length > 1 ? Step.fail("context_overflow") : found.join()
    }
    const { prompt } = yield* (yield* rig({ a })).within(Locum.compress(history, { keepLast: 4 }))
    expect(JSON.stringify(prompt.content[4])).toMatch(/found q.*found r/)
  })
)

it.effect("leaves a short conversation alone, and sends nothing", () =>
  Effect.gen(function* () {
    const { within, counts } = yield* rig({})
    expect(yield* within(Locum.compress(history))).toEqual({ prompt: history, outcome: "unchanged", removed: [] })
    expect(counts()).toEqual([0, 0, 0])
  })
)
