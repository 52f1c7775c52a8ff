import type { Credential } from "../credentials/credential.ts"
import type { Route } from "../resolve/route.ts"
import type { Conversation } from "./conversation.ts"

const MAX_CONVERSATIONS = 10_000

interface Usage {
  next: number
  readonly counts: Map<string, number>
}

/** Chooses among a route's credentials. What it remembers is this process's alone. */
export class Pools {
  readonly #usage = new Map<string, Usage>()
  /** Oldest first. */
  readonly #kept = new Map<string, string>()
  readonly #random: () => number

  constructor(random: () => number) {
    this.#random = random
  }

  /** A conversation keeps its credential while that is free, because the provider's prompt cache goes with it. */
  choose(
    route: Route,
    isFree: (credential: Credential) => boolean,
    conversation: Conversation
  ): Credential | undefined {
    if (route.credentials.length === 1) return route.credentials.find(isFree)
    const slot = `${route.endpoint} ${conversation.id()}`
    const keptId = conversation.isNew() ? undefined : this.#kept.get(slot)
    const usage = this.#usageOf(route)
    const chosen =
      route.credentials.find((credential) => credential.id === keptId && isFree(credential)) ??
      this.#byStrategy(route, isFree, usage)
    if (chosen === undefined) return undefined
    usage.counts.set(chosen.id, (usage.counts.get(chosen.id) ?? 0) + 1)
    this.#kept.delete(slot)
    this.#kept.set(slot, chosen.id)
    if (this.#kept.size > MAX_CONVERSATIONS) this.#forgetOldest()
    return chosen
  }

  #byStrategy({ credentials, strategy }: Route, isFree: (credential: Credential) => boolean, usage: Usage) {
    if (strategy === "fill_first") return credentials.find(isFree)
    if (strategy === "random") {
      const free = credentials.filter(isFree)
      return free[Math.floor(this.#random() * free.length)]
    }
    const inTurn = [...credentials.slice(usage.next), ...credentials.slice(0, usage.next)]
    const uses = ({ id }: Credential) => usage.counts.get(id) ?? 0
    const chosen = (strategy === "least_used" ? inTurn.sort((a, b) => uses(a) - uses(b)) : inTurn).find(isFree)
    if (chosen) usage.next = credentials.indexOf(chosen) + 1
    return chosen
  }

  #usageOf({ provider, endpoint, credentials }: Route): Usage {
    const pool = `${provider} ${endpoint}`
    // A random start, or every short-lived process would begin with the same key.
    const usage = this.#usage.get(pool) ?? { next: Math.floor(this.#random() * credentials.length), counts: new Map() }
    this.#usage.set(pool, usage)
    return usage
  }

  /** Many at once, as a `Map` is slow to find its first entry after repeated deletions there. */
  #forgetOldest(): void {
    for (const slot of this.#kept.keys()) {
      if (this.#kept.size <= MAX_CONVERSATIONS * 0.9) return
      this.#kept.delete(slot)
    }
  }
}
