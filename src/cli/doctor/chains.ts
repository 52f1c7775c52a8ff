import * as Effect from "effect/Effect"
import type { ConfigError } from "../../core/errors.ts"
import { distinctBy } from "../../resolve/distinct.ts"
import type { Chain, Selector } from "../../resolve/route.ts"
import type { Settings } from "../../resolve/Settings.ts"
import { routeKey } from "../routes.ts"
import { chainOf, currentSettings } from "../runtime.ts"

export interface NamedChain {
  /** `main`, `task:<name>`, `delegation` or `cron`. */
  readonly name: string
  readonly selector: Selector
  readonly chain: Chain
}

const chainKey = ({ chain }: NamedChain) =>
  JSON.stringify([chain.policy.type === "explicit" && chain.policy.task, chain.routes.map(routeKey)])

/** The main chain, and every other that the config makes differ from it. */
export const declaredChains: Effect.Effect<ReadonlyArray<NamedChain>, ConfigError, Settings> = Effect.gen(function* () {
  const tasks = [...(yield* currentSettings).config.tasks.keys()]
  const selectors: ReadonlyArray<readonly [string, Selector]> = [
    ["main", { role: "main" }],
    ...tasks.map((task) => [`task:${task}`, { role: "task", task }] as const),
    ["delegation", { role: "delegate" }],
    ["cron", { role: "cron" }]
  ]
  const chains = yield* Effect.forEach(selectors, ([name, selector]) =>
    Effect.map(chainOf(selector), (chain) => ({ name, selector, chain }))
  )
  // What discovery would find was never declared, so its absence is no fault.
  return distinctBy(
    chains.filter(({ chain }) => chain.policy.type !== "discovery"),
    chainKey
  )
})
