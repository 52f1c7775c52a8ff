import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"

/** A call that is retrying something, and so finding out for the others whether it is down. */
interface Scout {
  readonly owner: object
  /** Failures come quickly, so a scout that is still out by then is probably being answered. */
  readonly dueAt: number
  readonly verdict: Effect.Effect<void>
}

/** This process's scouts, by the key of the bench that each would earn. */
export class Scouts {
  readonly #out = new Map<string, Scout>()

  /** Another call's scout that is worth waiting for. */
  ahead(key: string, owner: object, now: number): Scout | undefined {
    const scout = this.#out.get(key)
    return scout !== undefined && scout.owner !== owner && now < scout.dueAt ? scout : undefined
  }

  /** Makes `owner` the scout for as long as its retries last. */
  lead<A>(key: string, owner: object, dueAt: number, retries: Effect.Effect<A>): Effect.Effect<A> {
    return Effect.suspend(() => {
      if (this.#out.get(key)?.owner === owner) return retries
      const done = Deferred.makeUnsafe<void>()
      const scout = { owner, dueAt, verdict: Deferred.await(done) }
      this.#out.set(key, scout)
      return Effect.onExit(retries, () => {
        if (this.#out.get(key) === scout) this.#out.delete(key)
        return Effect.asVoid(Deferred.succeed(done, undefined))
      })
    })
  }
}
