import type * as Clock from "effect/Clock"
import type * as Tracer from "effect/Tracer"
import type { Failure } from "../core/failure.ts"
import type { Attempt } from "../core/reply.ts"
import type { Credential } from "../credentials/credential.ts"
import type { Credentials } from "../credentials/Credentials.ts"
import { type Bench, isActive } from "../health/bench.ts"
import type { Health } from "../health/Health.ts"
import { estimateTokens, unfitness } from "../protocols/fitness.ts"
import type { Chain, Route } from "../resolve/route.ts"
import type { Transport } from "../transport/Transport.ts"
import { type Conversation, conversationOf } from "./conversation.ts"
import type { EventHandler } from "./Events.ts"
import type { Call } from "./Failover.ts"
import type { Outlet } from "./outlet.ts"
import { everywhere, type Reach, reachAfter, type Reason } from "./policy.ts"
import type { Pools } from "./pools.ts"
import { HURRIED_LIMIT_MILLIS } from "./remedy.ts"
import type { Scouts } from "./scouts.ts"
import { type Admission, benchesOn, blocks, soonestBench, withoutGuesses } from "./standing.ts"

/** What all calls share. */
export interface Machinery {
  readonly health: Health["Service"]
  readonly credentials: Credentials["Service"]
  readonly transport: Transport["Service"]
  readonly pools: Pools
  readonly scouts: Scouts
  readonly emit: EventHandler
  /** The route that each chain last moved to, so that staying on a backup is announced once. */
  readonly lastUsed: WeakMap<Chain, Route>
}

export interface Setup {
  readonly machinery: Machinery
  readonly call: Call
  readonly chain: Chain
  readonly env: Readonly<Record<string, string | undefined>>
  readonly stream: boolean
  readonly outlet: Outlet
  readonly clock: Clock.Clock
  readonly span: Tracer.Span | undefined
}

/** One route's part in one call. */
export interface Leg {
  readonly route: Route
  /** Attempts used, of `maxAttempts`. */
  used: number
  /** How much longer its retries may wait while another route remains, in milliseconds. */
  slack: number
  /** Nothing more may be sent to it. */
  closed: boolean
  /** Credentials that failed with no stated reset, and so are not worth coming back to. */
  readonly spent: Set<Credential>
  /** Why it has not answered: its latest failure, else its bench or whatever ruled it out. */
  reason: Failure | undefined
  wasSent: boolean
}

/** The state of one call on its way down a chain. It only answers questions; `loop.ts` and those below it act. */
export class Run {
  readonly setup: Setup
  readonly conversation: Conversation
  readonly attempts: Array<Attempt> = []
  /** Those that the call has come to, in the chain's order. */
  readonly legs: Array<Leg> = []
  /** The route that was last left, until the move to another has been announced. */
  left: Leg | undefined
  reach: Reach = everywhere
  /** How far it goes against the benches once no route is left. */
  lastResort: Admission = "ended"
  /** What is left of `fallback.max_wait_seconds`, in milliseconds. */
  patience: number

  constructor(setup: Setup) {
    this.setup = setup
    this.conversation = conversationOf(setup.call)
    const { rules, routes } = setup.chain
    this.patience = Math.min(rules.maxWaitSeconds, routes[0].timeouts.task ?? Infinity) * 1000
  }

  get now(): number {
    return this.setup.clock.currentTimeMillisUnsafe()
  }

  enter(route: Route): Leg {
    const leg: Leg = {
      route,
      used: 0,
      slack: HURRIED_LIMIT_MILLIS,
      closed: false,
      spent: new Set(),
      reason: undefined,
      wasSent: false
    }
    this.legs.push(leg)
    return leg
  }

  /** Why no request of this call can go to a route, whatever its health. */
  obstacle(route: Route): Failure | undefined {
    if (route.unusable !== undefined) return { kind: "auth", message: route.unusable }
    const { exclude, request } = this.setup.call
    const excluded = exclude?.(route)
    if (excluded !== undefined) return { kind: "not_found", message: excluded }
    return unfitness(request, route.traits, route.apiMode)
  }

  benches(route: Route, credential: Credential): ReadonlyArray<Bench> {
    return benchesOn(this.setup.machinery.health.benches(), route, credential)
  }

  isFree(route: Route, credential: Credential, admission: Admission): boolean {
    const benches = this.benches(route, credential)
    return benches.length === 0 || !benches.some((bench) => blocks(bench, admission, this.now))
  }

  /** What holds a route back for longest, with its best credential. */
  benchOf(route: Route): Bench | undefined {
    return soonestBench(this.setup.machinery.health.benches(), route)
  }

  /** The same, of the credentials that this call may come back to once a stated reset has passed. */
  statedBenchOf({ route, spent }: Leg): Bench | undefined {
    const mayPass = (bench: Bench) => this.lastResort === "guessed" || bench.stated || !isActive(bench, this.now)
    const isWorthWaiting = (credential: Credential) =>
      !spent.has(credential) && this.benches(route, credential).every(mayPass)
    const stated = withoutGuesses(this.setup.machinery.health.benches())
    return soonestBench(stated, route, route.credentials.filter(isWorthWaiting))
  }

  isOpen(leg: Leg): boolean {
    return !leg.closed && leg.used < this.setup.chain.rules.maxAttempts && this.reach(leg.route)
  }

  /** Where the policy lets the call go if this route lets it down for this reason. */
  reachFrom({ route, wasSent }: Leg, reason: Reason): Reach | undefined {
    const { chain, call } = this.setup
    return reachAfter(chain, route, reason, { wasSent, requestTokens: () => estimateTokens(call.request) })
  }

  /** A later route could be tried now, if this one were left for this reason. */
  hasRouteAfter(leg: Leg, reason: Reason, admission: Admission): boolean {
    const reach = this.reachFrom(leg, reason)
    if (reach === undefined) return false
    const { routes } = this.setup.chain
    return routes
      .slice(routes.indexOf(leg.route) + 1)
      .some(
        (route) =>
          reach(route) &&
          this.reach(route) &&
          !this.legs.some((other) => other.route === route && (other.wasSent || other.closed)) &&
          this.obstacle(route) === undefined &&
          route.credentials.some((credential) => this.isFree(route, credential, admission))
      )
  }
}
