import * as Effect from "effect/Effect"
import type * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import { routeLabel } from "../../core/wording.ts"
import type { Pin, Route } from "../../resolve/route.ts"
import type { Runtime } from "../../runtime/layer.ts"
import { CheckError, type Expected, UsageError } from "../failure.ts"
import type * as flags from "../flags.ts"
import { probe } from "../probe.ts"
import { findProvider, type Named } from "../provider-name.ts"
import { poolLabel } from "../routes.ts"
import { chainOf, currentSettings } from "../runtime.ts"
import { askText, canPrompt, type Choice, choose } from "../terminal/prompts.ts"
import { notify, withProgress } from "../terminal/screen.ts"
import { bad, dim, good, oneLine } from "../terminal/text.ts"
import { decideMethod, type Method, methodsOf, readKey, signIn } from "./credential.ts"
import { pickEndpoint } from "./endpoint.ts"
import { fetchModels } from "./model-list.ts"
import { pickProvider } from "./provider.ts"

export type PickerFlags = Partial<flags.Input<typeof flags.picker>>

/** What was chosen. Only a login has been saved yet, so a key that fails its check is never kept. */
export interface Picked {
  readonly provider: Named
  readonly pin: Pin
  /** For a custom endpoint that is to be declared under `providers`. */
  readonly endpointName: string | undefined
}

const routeOf = (pin: Pin) =>
  Effect.map(chainOf({ role: "main", pin: { ...pin, model: pin.model ?? "any" } }), ({ routes }) => routes[0])

/** A login is saved at once, and gives no key. */
const obtain = (provider: Named, method: Method, options: PickerFlags) =>
  method === "api-key" ? readKey(provider) : Effect.as(signIn(provider, options), undefined)

const pickCredential: (
  provider: Named,
  pin: Pin,
  options: PickerFlags,
  wasRefused?: boolean
) => Effect.Effect<Redacted.Redacted<string> | undefined, Expected, Runtime> = Effect.fnUntraced(
  function* (provider, pin, options, wasRefused) {
    const route = yield* routeOf({ ...pin, apiKey: undefined })
    const [found] = route.credentials
    const kept = { title: found?.type === "none" ? "No key" : `Use ${poolLabel(route)}`, value: undefined }
    // What has just been refused, and no key for a server on the internet, are not what Enter should choose.
    const isLikely = !wasRefused && (found?.type !== "none" || route.local)
    const [ways, same] = [methodsOf(provider), found ? [kept] : []]
    const choices: ReadonlyArray<Choice<Method | undefined>> = isLikely ? [...same, ...ways] : [...ways, ...same]
    const method = choices.length > 1 ? yield* choose("Credential", choices, "--type") : choices[0]?.value
    return method && (yield* obtain(provider, method, options))
  }
)

const pickModel = Effect.fnUntraced(function* ({ profile, name }: Named, route: Route) {
  const listed = yield* Effect.result(withProgress(fetchModels(route), "Fetching the model list"))
  const live = Result.isSuccess(listed) ? listed.success : []
  const endpoint = [...(yield* currentSettings).config.endpoints.values()].find((each) => each.name === name)
  const known = [
    endpoint?.model,
    ...(endpoint?.models.keys() ?? []),
    profile?.default_model,
    ...(profile?.fallback_models ?? [])
  ].filter((id) => id !== undefined)
  if (Result.isFailure(listed)) {
    const instead = known.length > 0 ? " These are the ones that Locum knows." : ""
    yield* notify(dim(oneLine(`Could not list the models: ${listed.failure}.${instead}`)))
  }
  const ids = new Set(live.length === 0 ? known : [...known.filter((id) => live.includes(id)), ...live.toSorted()])
  const choices = [
    ...[...ids].map((id) => ({ title: id, value: id })),
    { title: "Another: type its id", value: undefined }
  ]
  const chosen = ids.size === 0 ? undefined : yield* choose<string | undefined>("Model", choices, "--model")
  return chosen ?? (yield* askText({ message: "Model id" }, "--model"))
})

const check = Effect.fnUntraced(function* ({ name }: Named, pin: Pin) {
  const route = yield* routeOf(pin)
  const label = routeLabel({ provider: name, model: route.model })
  const result = yield* withProgress(probe({ role: "main", pin }, route), `Checking ${label}`)
  return { ...result, message: oneLine(`${label} ${result.ok ? "" : "is "}${result.detail}`) }
})

/** Goes back to whichever step the user blames, until the route answers or they settle for it or give it up. */
const checkUntilSettled = Effect.fnUntraced(function* (provider: Named, first: Pin, options: PickerFlags) {
  for (let pin = first; ;) {
    const { ok, outcome, message } = yield* check(provider, pin)
    yield* notify((ok ? good : bad)(message))
    if (ok) return pin
    const remedies = [
      { title: "Choose another model", value: "model" },
      { title: "Use another credential", value: "credential" }
    ] as const
    const moved = { title: "Change the URL", value: "url" } as const
    const next = yield* choose(
      "What now?",
      [
        ...(pin.baseUrl !== undefined && outcome !== "auth" && outcome !== "capacity" ? [moved] : []),
        ...(outcome === "auth" || outcome === "capacity" ? remedies.toReversed() : remedies),
        { title: "Check again", value: "again" },
        { title: "Start again from the provider", value: "restart" },
        { title: "Save it anyway", value: "save" },
        { title: "Leave without saving", value: "leave" }
      ] as const,
      "--no-check"
    )
    if (next === "save") return pin
    if (next === "restart" || next === "url") return next
    if (next === "leave") return yield* Effect.interrupt
    if (next === "model") pin = { ...pin, model: yield* pickModel(provider, yield* routeOf(pin)) }
    if (next === "credential") pin = { ...pin, apiKey: yield* pickCredential(provider, pin, options, true) }
  }
})

/** The provider that the flags name or imply. `--model` may be `provider:model`. */
const flagged = Effect.fnUntraced(function* ({ provider, model, baseUrl }: PickerFlags, current: string | undefined) {
  if (provider !== undefined || baseUrl !== undefined || model === undefined) {
    return { provider: provider ?? (baseUrl && "custom"), model }
  }
  const parsed = (yield* currentSettings).parseModel(model)
  return { provider: parsed.provider ?? current, model: parsed.model }
})

/**
 * Asks for whatever the flags leave open. If they name the provider and the model, it asks nothing and sends no request.
 * `current` is the provider that a bare `--model` belongs to.
 */
export const pick: (options: PickerFlags, current?: string) => Effect.Effect<Picked, Expected, Runtime> =
  Effect.fnUntraced(function* (options, current) {
    if ([options.provider, options.model, options.baseUrl].some((text) => text?.trim() === "")) {
      return yield* new UsageError({ message: "--provider, --model and --base-url cannot be blank." })
    }
    const given = yield* flagged(options, current)
    const isScripted = given.provider !== undefined && given.model !== undefined
    const found = yield* findProvider(given.provider ?? (yield* pickProvider("--provider and --model")))
    if (!isScripted && !canPrompt())
      return yield* new UsageError({ message: "There is no terminal to ask on, so give --model." })

    const { endpointName, ...endpoint } = yield* pickEndpoint(found, options, isScripted)
    const provider = { ...found, name: endpointName ?? found.name }
    let pin: Pin = { provider: provider.written, model: given.model, ...endpoint }
    if (options.type !== undefined) {
      pin = { ...pin, apiKey: yield* obtain(provider, yield* decideMethod(provider, options), options) }
    } else if (!isScripted) {
      pin = { ...pin, apiKey: yield* pickCredential(provider, pin, options) }
    }
    pin = { ...pin, model: pin.model ?? (yield* pickModel(provider, yield* routeOf(pin))) }

    if (!isScripted && options.check !== false) {
      const settled = yield* checkUntilSettled(provider, pin, options)
      if (typeof settled !== "string") return { provider, pin: settled, endpointName }
      return yield* pick({ label: options.label, provider: settled === "url" ? found.written : undefined })
    }
    if (options.check) {
      const { ok, outcome, message } = yield* check(provider, pin)
      if (!ok) return yield* new CheckError({ kind: outcome, message: `${message}\nNothing was saved.` })
    }
    return { provider, pin, endpointName }
  })
