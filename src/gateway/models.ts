import * as Effect from "effect/Effect"
import { shorten } from "../core/wording.ts"
import type { Selector } from "../resolve/route.ts"
import type { Settings, Snapshot } from "../resolve/Settings.ts"
import type { Wire } from "./dialects/dialect.ts"
import type { Problem } from "./problem.ts"

const MAIN = Effect.succeed<Selector>({ role: "main" })
const TASK = /^task:([\w.-]{1,64})$/

const notFound = (name: string): Effect.Effect<never, Problem> =>
  Effect.fail({
    status: 404,
    code: "model_not_found",
    param: "model",
    message: `The config does not declare ${JSON.stringify(shorten(name, 100))}. GET /v1/models lists the names that it does; any name without a prefix means the main chain.`
  })

const declaredAs = (name: string, snapshot: Snapshot): Effect.Effect<Selector, Problem> => {
  const find = (wanted: string) => snapshot.declared().find((entry) => entry.name === wanted)
  const exact = find(name)
  if (exact) return Effect.succeed(exact.selector)
  const { provider, model } = snapshot.parseModel(name)
  if (provider === undefined) return MAIN
  const usual = snapshot.registry.find(provider)?.name ?? provider.toLowerCase().replace(/^custom:/, "")
  const respelt = find(`${usual}:${model}`)
  return respelt ? Effect.succeed(respelt.selector) : notFound(name)
}

/** The chain that a request's `model` names. Only declared routes can be reached, so a client cannot pick who is billed. */
export const selectorFor = (name: string, settings: Settings["Service"]): Effect.Effect<Selector, Problem> => {
  if (!name.includes(":")) return MAIN
  if (!name.startsWith("task:")) return Effect.flatMap(settings.current, (snapshot) => declaredAs(name, snapshot))
  const task = TASK.exec(name)?.[1]
  return task === undefined ? notFound(name) : Effect.succeed({ role: "task", task })
}

export const modelNames = (snapshot: Snapshot): ReadonlyArray<string> => [
  "main",
  ...snapshot.declared().flatMap(({ name }) => (name.includes(":") ? [name] : [])),
  ...Array.from(snapshot.config.tasks.keys(), (task) => `task:${task}`)
]

/** One vendor's way of describing models. */
export interface Catalogue {
  readonly one: (id: string) => Wire
  readonly list: (ids: ReadonlyArray<string>) => Wire
}

export const openaiCatalogue: Catalogue = {
  one: (id) => ({ id, object: "model", created: 0, owned_by: "locum" }),
  list: (ids) => ({ object: "list", data: ids.map(openaiCatalogue.one) })
}

export const anthropicCatalogue: Catalogue = {
  one: (id) => ({ id, type: "model", display_name: id, created_at: "1970-01-01T00:00:00Z" }),
  list: (ids) => ({ data: ids.map(anthropicCatalogue.one), has_more: false, first_id: ids[0], last_id: ids.at(-1) })
}
