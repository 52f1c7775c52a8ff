import * as Data from "effect/Data"
import type { Kind } from "./failure.ts"

export interface RouteName {
  readonly provider: string
  readonly model: string
}

/** Something worth telling whoever runs the application. No event holds a secret. */
export type LocumEvent = Data.TaggedEnum<{
  /** A call went past a route to a later one. `retryInSeconds` is what is left of the first one's bench. */
  Switched: {
    readonly from: RouteName
    readonly to: RouteName
    readonly kind: Kind
    readonly reason: string
    readonly retryInSeconds?: number | undefined
  }
  /** A call moved to the next credential of the same route. */
  Rotated: { readonly route: RouteName; readonly from: string; readonly to: string; readonly kind: Kind }
  /** A call is about to sleep before it tries a route again. */
  Waiting: { readonly route: RouteName; readonly kind: Kind; readonly reason: string; readonly seconds: number }
  /** A route that had been passed over has answered. */
  Returned: { readonly route: RouteName }
  Refreshed: { readonly credential: string }
  Refused: { readonly route: RouteName; readonly reason: string }
  /** No route could serve an auxiliary task. */
  Exhausted: { readonly task: string; readonly reason: string }
  /** No provider was chosen, so one was picked from this variable. */
  Detected: { readonly route: RouteName; readonly variable: string }
  /** A fault in the config or the health store that calls can go on without. */
  Warning: { readonly message: string }
}>

export const LocumEvent: Data.TaggedEnum.Constructor<LocumEvent> = Data.taggedEnum<LocumEvent>()
