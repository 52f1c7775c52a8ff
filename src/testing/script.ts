import type { FakeRequest } from "./call.ts"
import { Step } from "./step.ts"

/**
 * One step, a list whose last step repeats, or a function of the request and of how many calls the script has served.
 * A string is short for an answer with that text.
 */
export type Script =
  | Step
  | string
  | ReadonlyArray<Step | string>
  | ((request: FakeRequest, index: number) => Step | string | Promise<Step | string>)

export type Cursor = (request: FakeRequest) => Promise<Step>

export const cursorOf = (script: Script): Cursor => {
  const choose = typeof script === "function" ? script : inOrder([script].flat())
  let served = 0
  return async (request) => {
    const step = await choose(request, served++)
    return typeof step === "string" ? Step.answer(step) : step
  }
}

const inOrder = (steps: ReadonlyArray<Step | string>): Extract<Script, (...args: never) => unknown> => {
  const last = steps.at(-1)
  if (last === undefined) throw new RangeError("A script needs at least one step.")
  return (_, index) => steps[index] ?? last
}
