import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { Entry } from "../../config/config.ts"
import { routeLabel } from "../../core/wording.ts"
import { leavesVendor } from "../../providers/hosts.ts"
import { addressOf } from "../../resolve/address.ts"
import { unusableWarning } from "../../resolve/chain.ts"
import { UsageError } from "../failure.ts"
import type * as flags from "../flags.ts"
import { pick, type PickerFlags } from "../picker/picker.ts"
import { dropFallback, dropFallbacks, saveAround, type Saved, saveFallback, saveMain } from "../picker/save.ts"
import { findProvider } from "../provider-name.ts"
import { routeJson, routeRow } from "../routes.ts"
import { currentSettings, offline, warningLine } from "../runtime.ts"
import { canPrompt, choose, confirm } from "../terminal/prompts.ts"
import { notify, report } from "../terminal/screen.ts"
import { dim, table } from "../terminal/text.ts"

const entryLabel = ({ provider = "", model = "" }: Entry) => [provider, model].filter(Boolean).join(":")

/** Fallbacks can be listed and edited before there is a main model, and some of them may never become routes. */
const readChain = Effect.map(currentSettings, (snapshot) => {
  const resolved = snapshot.chain({ role: "main" })
  const chain = Result.getOrUndefined(resolved)
  const byPosition = new Map(chain?.routes.slice(1).map((route) => [route.position, route]))
  const fallbacks = snapshot.config.fallbacks.map((entry) => {
    const route = byPosition.get(entry.position)
    return { number: (entry.position ?? 0) + 1, label: route ? routeLabel(route) : entryLabel(entry), entry, route }
  })
  const shown = new Set(chain?.routes.map(unusableWarning))
  const warnings = Result.isSuccess(resolved) ? resolved.success.warnings : [resolved.failure.message]
  return { chain, fallbacks, warnings, notices: warnings.filter((warning) => !shown.has(warning)) }
})

const showChain = Effect.fnUntraced(function* (json: boolean, saved?: Saved) {
  const { chain, fallbacks, warnings, notices } = yield* readChain
  const rows = [
    ...(chain === undefined ? [] : [routeRow(chain.routes[0])]),
    ...fallbacks.map(({ number, label, route }) =>
      route ? routeRow(route) : [dim(`${number}`), label, dim(chain ? "not used: a repeat, or incomplete" : "")]
    )
  ]
  yield* report(
    json,
    {
      ...(saved && { file: saved.file, changed: saved.changed }),
      main: chain === undefined ? null : routeJson(chain.routes[0]),
      fallbacks: fallbacks.map(({ number, route, entry: { provider, model } }) => ({
        number,
        ...(route ? routeJson(route) : { provider, model, usable: false })
      })),
      warnings
    },
    [
      ...(saved ? [saved.message] : []),
      ...table(rows, "  "),
      ...(fallbacks.length === 0 ? [dim("There is no fallback. Add one: locum fallback add")] : [])
    ]
  )
  if (!json) yield* notify(...notices.map(warningLine))
})

export const model = offline(
  Effect.fnUntraced(function* (input: flags.Input<typeof flags.picker>) {
    const current = (yield* readChain).chain?.routes[0]
    if (current && input.model === undefined && canPrompt())
      yield* notify(dim(`The main model is ${routeLabel(current)}.`))
    const picked = yield* pick(input, current?.provider)
    yield* showChain(input.json, yield* saveMain(yield* saveAround(picked, input.label)))
  })
)

/** In a fallback, a URL off the vendor's hosts makes a custom endpoint, and a key must be saved for that. */
const asFallback = Effect.fnUntraced(function* (input: PickerFlags) {
  const url = addressOf(input.baseUrl)?.url
  if (input.provider === undefined || url === undefined) return input
  const { profile } = yield* findProvider(input.provider)
  return profile && leavesVendor(profile, url) ? { ...input, provider: "custom" } : input
})

const add = Effect.fnUntraced(function* (input: flags.Input & PickerFlags) {
  const picked = yield* pick(yield* asFallback(input))
  yield* showChain(input.json, yield* saveFallback(yield* saveAround(picked, input.label)))
})

const remove = Effect.fnUntraced(function* ({ json, position }: flags.Input<typeof flags.fallbackRemove>) {
  const choices = (yield* readChain).fallbacks.map(({ number, label }) => ({
    title: `${number}. ${label}`,
    value: number
  }))
  if (position === undefined && choices.length === 0)
    return yield* new UsageError({ message: "There is no fallback to remove." })
  const number = position ?? (yield* choose("Remove", choices, "N, its number in `locum fallback list`"))
  yield* showChain(json, yield* dropFallback(number))
})

export const addFallback = offline(add)

export const listFallbacks = offline(({ json }: flags.Input) => showChain(json))

export const removeFallback = offline(remove)

export const clearFallbacks = offline(
  Effect.fnUntraced(function* ({ json, yes }: flags.Input<typeof flags.fallbackClear>) {
    const { length } = (yield* readChain).fallbacks
    const question = length === 1 ? "Remove the one fallback?" : `Remove all ${length} fallbacks?`
    if (!yes && length > 0 && !(yield* confirm(question, "--yes"))) return
    yield* showChain(json, yield* dropFallbacks)
  })
)

/** Shows the chain, and on a terminal offers to change it. */
export const fallbackMenu = offline(
  Effect.fnUntraced(function* (input: flags.Input) {
    yield* showChain(input.json)
    while (!input.json && canPrompt()) {
      const canRemove = (yield* readChain).fallbacks.length > 0
      const choices = [
        { title: "Add a fallback", value: "add" },
        ...(canRemove ? [{ title: "Remove one", value: "remove" }] : []),
        { title: "Done", value: "done" }
      ]
      const next = yield* choose("What now?", choices, "add, list, remove or clear")
      if (next === "done") return
      yield* next === "add" ? add(input) : remove({ ...input, position: undefined })
    }
  })
)
