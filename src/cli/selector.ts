import * as Effect from "effect/Effect"
import type { Pin, Selector } from "../resolve/route.ts"
import { UsageError } from "./failure.ts"

interface Routing extends Pin {
  readonly task?: string | undefined
  readonly delegation?: boolean
  readonly cron?: boolean
}

/** What the flags pin, or `undefined` if they leave it all to the config. */
export const pinOf = ({ provider, model, baseUrl, apiMode }: Pin): Pin | undefined =>
  (provider ?? model ?? baseUrl ?? apiMode) === undefined ? undefined : { provider, model, baseUrl, apiMode }

/** The chain that a command's routing flags name. */
export const selectorOf = (flags: Routing): Effect.Effect<Selector, UsageError> => {
  const { task, delegation, cron } = flags
  const roles = [task !== undefined && "--task", delegation && "--delegation", cron && "--cron"].filter(Boolean)
  if (roles.length > 1) return Effect.fail(new UsageError({ message: `Give only one of ${roles.join(" and ")}.` }))
  const pin = pinOf(flags)
  return Effect.succeed(
    task === undefined ? { role: delegation ? "delegate" : cron ? "cron" : "main", pin } : { role: "task", task, pin }
  )
}
