import * as Context from "effect/Context"
import type { Selector } from "../resolve/route.ts"

/** Which chain the `LanguageModel` beside it calls. It is read at every call, so a switch takes effect at once. */
export class ActiveChain extends Context.Service<
  ActiveChain,
  { readonly get: () => Selector; readonly set: (selector: Selector) => void }
>()("locum/ActiveChain") {}

/** Follows `initial` until it is first set. */
export const makeActiveChain = (initial: () => Selector): ActiveChain["Service"] => {
  let chosen: Selector | undefined
  return { get: () => chosen ?? initial(), set: (selector) => void (chosen = selector) }
}

/** The chain that a task or sub-agent started here counts as its main one. A task is nobody's parent. */
export const parentOf = ({ get }: ActiveChain["Service"]): Selector | undefined => {
  const selector = get()
  return selector.role === "task" ? selector.parent : selector
}
