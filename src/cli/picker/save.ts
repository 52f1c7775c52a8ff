import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { hasOwnKey, slug } from "../../config/config.ts"
import * as Edit from "../../config/edit.ts"
import { configFile } from "../../config/home.ts"
import { routeLabel } from "../../core/wording.ts"
import { addKey } from "../../credentials/manage.ts"
import { isRouted } from "../../resolve/inherit.ts"
import type { Pin } from "../../resolve/route.ts"
import type { Settings } from "../../resolve/Settings.ts"
import { type Expected, UsageError } from "../failure.ts"
import { findProvider } from "../provider-name.ts"
import { routeKey } from "../routes.ts"
import { chainOf, currentHome, currentSettings } from "../runtime.ts"
import { oneLine } from "../terminal/text.ts"
import type { Picked } from "./picker.ts"

export interface Saved extends Edit.Edited {
  /** Names the file. */
  readonly message: string
}

type Saving = Effect.Effect<Saved, Expected, Settings>

const saved = (edited: Edit.Edited, message: string): Saved => ({ ...edited, message: oneLine(message) })

const savedChain = Effect.orElseSucceed(chainOf({ role: "main" }), () => undefined)

const routeOf = (pin: Pin) => Effect.map(chainOf({ role: "main", pin }), ({ routes }) => routes[0])

/** Saves what a pick needs beside its entry: a new endpoint in the config, and a key in the credential store. */
export const saveAround: (picked: Picked, label: string | undefined) => Effect.Effect<Pin, Expected, Settings> =
  Effect.fnUntraced(function* ({ provider, pin: { apiKey, ...pin }, endpointName }, label) {
    const home = yield* currentHome
    const declared = (yield* currentSettings).config.endpoints.get(slug(endpointName ?? ""))
    const name = declared?.name ?? endpointName
    if (name !== undefined && declared === undefined) {
      yield* Edit.declareEndpoint(home, name, { baseUrl: pin.baseUrl, apiMode: pin.apiMode })
    }
    if (apiKey !== undefined) yield* addKey(home, name === undefined ? provider.pool : `custom:${name}`, apiKey, label)
    return name === undefined ? pin : { provider: name, model: pin.model }
  })

/** The shortest config entry that gives the pin's route. An alias or a declared entry may hold a key, which is never copied. */
const choiceOf = Effect.fnUntraced(function* (pin: Pin) {
  const route = yield* routeOf(pin)
  const provider = pin.declared === undefined && pin.provider !== undefined ? pin.provider : route.provider
  const choice: Edit.Choice = {
    provider: (yield* findProvider(provider)).written,
    model: route.model,
    baseUrl: pin.baseUrl,
    apiMode: pin.apiMode
  }
  for (const candidate of [
    choice,
    { ...choice, baseUrl: route.baseUrl },
    { ...choice, baseUrl: route.baseUrl, apiMode: route.apiMode }
  ]) {
    const written = yield* Effect.result(routeOf(candidate))
    if (Result.isSuccess(written) && routeKey(written.success) === routeKey(route)) return { choice: candidate, route }
  }
  const message = `${routeLabel(route)} has a key of its own, so it was not saved. Declare it under providers first.`
  return yield* new UsageError({ message })
})

export const saveMain: (pin: Pin) => Saving = Effect.fnUntraced(function* (pin) {
  const { choice, route } = yield* choiceOf(pin)
  const chain = yield* savedChain
  // A key under `model` with no provider beside it is nobody's, and must not become the detected provider's.
  const last = chain?.detectedFrom === undefined ? chain?.routes[0] : undefined
  const ofEndpoint = last?.provider !== route.provider || last.endpoint !== route.endpoint
  const { main, aliases } = (yield* currentSettings).config
  const alias = isRouted(main) ? undefined : aliases.get(main.model?.toLowerCase() ?? "")
  if (!ofEndpoint && alias !== undefined && (alias.base_url !== undefined || hasOwnKey(alias))) {
    return yield* new UsageError({ message: `The main model's URL or key is in ${alias.at}. Change the model there.` })
  }
  const edited = yield* Edit.setMainModel(yield* currentHome, choice, {
    ofEndpoint,
    ofModel: chain?.routes[0].model !== route.model
  })
  return saved(
    edited,
    `${routeLabel(route)} is ${edited.changed ? "now" : "already"} the main model in ${edited.file}.`
  )
})

export const saveFallback: (pin: Pin) => Saving = Effect.fnUntraced(function* (pin) {
  const { choice, route } = yield* choiceOf(pin)
  const home = yield* currentHome
  const chain = yield* savedChain
  const edited = chain?.routes.some((other) => routeKey(other) === routeKey(route))
    ? { file: configFile(home), changed: false }
    : yield* Edit.addFallback(home, choice)
  const label = routeLabel(route)
  return saved(edited, edited.changed ? `Added ${label} to ${edited.file}.` : `${label} is already in the chain.`)
})

/** `number` counts from 1. */
export const dropFallback: (number: number) => Saving = Effect.fnUntraced(function* (number) {
  const edited = yield* Edit.removeFallback(yield* currentHome, number - 1)
  return saved(edited, `Removed fallback ${number} from ${edited.file}.`)
})

export const dropFallbacks: Saving = Effect.map(Effect.flatMap(currentHome, Edit.clearFallbacks), (edited) =>
  saved(edited, edited.changed ? `Removed every fallback from ${edited.file}.` : `${edited.file} is unchanged.`)
)
