import type { Kind, LocumConfig } from "locum"
import type { Dice } from "./dice.ts"
import { byName, decoys, disguised, keyless, keyOf, type Site, sites } from "./sites.ts"

export interface Route {
  readonly site: Site
  readonly model: string
}

export type Fault =
  | { readonly type: "status"; readonly kind: Kind; readonly resetSeconds?: number }
  | { readonly type: "refused_connection" | "redirect" | "empty" | "garbage" | "refusal" }
  /** These come after any amount of output. */
  | { readonly type: "stall" | "cut" | "reset" | "error_event" }

/** Until it ends, a request that it matches fails in one of these ways, with this likelihood. */
export interface Ailment {
  readonly site: Site
  readonly key: string | undefined
  readonly model: string | undefined
  readonly until: number
  readonly likelihood: number
  readonly faults: ReadonlyArray<Fault>
}

export type Role = "main" | "auto_task" | "explicit_task" | "delegate" | "cron"

export interface Call {
  readonly id: number
  readonly at: number
  readonly role: Role
  readonly pin: Route | undefined
  readonly stream: boolean
  readonly usesTool: boolean
  readonly interruptAfter: number | undefined
}

export type Scenario = ReturnType<typeof scenarioOf>

export const TASK_TIMEOUT_SECONDS = 10
export const REQUEST_TIMEOUT_SECONDS = 90

export const windows: Readonly<Record<string, number | undefined>> = { small: 50_000, large: 200_000 }

const faultOf = ({ pick, chance }: Dice): Fault => {
  const stated = (kind: Kind): Fault => ({ type: "status", kind, resetSeconds: pick([1, 3, 20, 45, 100, 600, 7200]) })
  if (chance(0.35)) return stated(pick(["rate_limit", "rate_limit", "rate_limit", "capacity", "transient"]))
  if (chance(0.35)) return { type: "status", kind: pick(["capacity", "rate_limit", "transient", "auth", "not_found"]) }
  if (chance(0.2)) return { type: "status", kind: pick(["context_overflow", "content_policy", "bad_request"]) }
  if (chance(0.3)) return { type: pick(["refused_connection", "redirect", "empty", "garbage", "refusal"]) }
  return { type: pick(["stall", "cut", "reset", "error_event"]) }
}

export const scenarioOf = (dice: Dice) => {
  const { pick, chance, some, between } = dice
  const maybe = <A>(probability: number, make: () => A) => (chance(probability) ? make() : undefined)
  // Few sites, so that chains share endpoints, keys and benches.
  const nameable = some(1, 3, () => pick(byName))
  const mains = [...nameable, ...some(0, 1, () => pick(keyless))]
  const inPlay = [...mains, ...some(0, 1, () => pick(disguised))]
  const route = (among = inPlay): Route => ({ site: pick(among), model: pick(["small", "large"]) })
  const routes = (most: number) => some(0, most, () => route())

  const pools = new Map(
    sites.map((site): [Site, ReadonlyArray<string | undefined>] => {
      const { variable } = site
      const least = site.named || chance(0.85) ? 1 : 0
      return [site, variable ? some(least, least * 3, (index) => keyOf(variable, index)) : [undefined]]
    })
  )

  const ailments = some(1, 6, (): Ailment => {
    const site = pick(inPlay)
    return {
      site,
      key: maybe(0.3, () => pick(pools.get(site) ?? [])),
      model: maybe(0.2, () => route().model),
      until: pick([2_000, 30_000, 200_000, Infinity, Infinity]),
      likelihood: pick([0.3, 0.7, 1, 1]),
      faults: some(1, 3, () => faultOf(dice))
    }
  })

  let at = 0
  const calls = some(2, 6, (id): Call => {
    const role = pick<Role>(["main", "main", "main", "auto_task", "explicit_task", "delegate", "cron"])
    return {
      id,
      at: (at += between(0, pick([0, 50, 50, 2_000, 20_000, 90_000, 400_000]))),
      role,
      pin: maybe(role === "delegate" || role === "cron" ? 0.25 : 0, () => ({ site: pick(nameable), model: "pinned" })),
      stream: chance(0.6),
      usesTool: chance(0.15),
      interruptAfter: maybe(0.12, () => between(1, pick([100, 1_000, 30_000])))
    }
  })

  return {
    main: route(mains),
    fallbacks: routes(3),
    legacyFallback: maybe(0.2, route),
    autoChain: routes(2),
    explicit: route(),
    explicitChain: routes(2),
    // Not disguised, as a pin of the same name could then mean either host.
    delegation: maybe(0.3, () => route(mains)),
    delegationFallbacks: maybe(0.3, () => routes(2)),
    cron: maybe(0.4, (): Route => ({ site: pick(nameable), model: "nightly" })),
    strategy: pick(["fill_first", "round_robin", "least_used", "random"] as const),
    maxAttempts: pick([1, 2, 3, 3, 5]),
    minSwitchSeconds: pick([0, 0, 0, 5, 30]),
    maxWaitSeconds: pick([0, 10, 60, 60, 120]),
    midStream: pick(["fail", "buffer", "continue"] as const),
    silenceSeconds: pick([undefined, 20, 40]),
    pools,
    ailments,
    calls
  }
}

const numbered = (variable: string, index: number) => (index === 0 ? variable : `${variable}_${index + 1}`)

export const envOf = ({ pools }: Scenario): Record<string, string | undefined> =>
  Object.fromEntries([
    ...decoys.map((variable) => [variable, keyOf(variable, 0)]),
    ...[...pools].flatMap(([{ variable }, keys]) =>
      variable ? keys.map((key, index) => [numbered(variable, index), key]) : []
    )
  ])

export const configOf = (scenario: Scenario): LocumConfig => {
  const { silenceSeconds, pools, legacyFallback, delegation, delegationFallbacks, cron } = scenario
  const entry = ({ site, model }: Route) => ({
    ...site.entry,
    model,
    context_length: windows[model],
    request_timeout_seconds: REQUEST_TIMEOUT_SECONDS,
    first_output_timeout_seconds: silenceSeconds,
    stale_timeout_seconds: silenceSeconds
  })
  const endpoint = (site: Site) => ({
    base_url: `https://${site.host}/v1`,
    api_mode: site.protocol,
    key_env: pools.get(site)?.map((_, index) => numbered(site.variable ?? "", index))
  })
  const { model, ...main } = entry(scenario.main)
  const timeout = TASK_TIMEOUT_SECONDS
  return {
    model: { ...main, default: model },
    fallback_providers: scenario.fallbacks.map(entry),
    fallback_model: legacyFallback && entry(legacyFallback),
    providers: Object.fromEntries(sites.filter((s) => s.named).map((site) => [site.entry.provider, endpoint(site)])),
    credential_pool_strategies: Object.fromEntries(byName.map((site) => [site.entry.provider, scenario.strategy])),
    auxiliary: {
      auto_task: { timeout, fallback_chain: scenario.autoChain.map(entry) },
      explicit_task: { ...entry(scenario.explicit), timeout, fallback_chain: scenario.explicitChain.map(entry) }
    },
    delegation: { ...(delegation && entry(delegation)), fallback_providers: delegationFallbacks?.map(entry) },
    cron: cron && { model_provider: cron.site.entry.provider, model: cron.model },
    agent: { api_max_retries: scenario.maxAttempts },
    fallback: {
      min_switch_reset_seconds: scenario.minSwitchSeconds,
      max_wait_seconds: scenario.maxWaitSeconds,
      mid_stream: scenario.midStream
    }
  }
}
