import type { ApiMode } from "../../core/api-mode.ts"
import type { JsonObject } from "../../core/json.ts"
import type { Media } from "../../core/request.ts"
import type { Traits } from "../../providers/traits.ts"
import type { Target } from "../protocol.ts"

export type HttpMode = Exclude<ApiMode, "acp">

/** What one protocol accepts on one route. The hand-off is driven by this and by the route's traits. */
export interface Dialect {
  readonly protocol: HttpMode
  /** `issuedHere`: the route itself made the id. */
  readonly acceptsId: (id: string, issuedHere: boolean) => boolean
  /** Where a system message may stand besides the start. */
  readonly systemTurns: "anywhere" | "after_user" | "nowhere"
  /** Reasoning that has no signature is sent back. */
  readonly unsignedReasoning?: boolean
  /** Which media a tool result may hold. The rest follow in a user turn. */
  readonly inResults?: (media: Media) => boolean
  /** A tool result can be marked as an error. Otherwise its text says so. */
  readonly errorFlag?: boolean
  /** Tool calls in the history are rejected unless tools are on offer, and there is no choice of `none`. */
  readonly callsNeedTools?: boolean
  /** A client's own cache markers are accepted unless the traits say otherwise. */
  readonly takesCacheMarkers?: boolean

  readonly structuredOutput: NonNullable<Traits["structured_output"]>
  /** The schema as constrained decoding takes it, if it can be put so. Absent if there is no strict mode. */
  readonly strictSchema?: (schema: JsonObject) => JsonObject | undefined
  /** A schema for the reply is always enforced strictly, and there is no JSON mode without one. */
  readonly strictFormat?: boolean
  /** The body field whose `format` a client sends among its own fields, besides the neutral one. */
  readonly formatIn?: string

  /** For a model whose own levels are unknown. Without these it is sent no level. */
  readonly efforts?: Traits["efforts"]
  /** The body fields in which a client of this protocol may set reasoning itself. */
  readonly effortControls?: ReadonlyArray<EffortControl>
  /** Claude's rules for thinking and sampling hold. `thinking` is at the top of the body, or inside this field. */
  readonly claude?: { readonly within?: string }
  /** A cap must be sent: the model's ceiling, or else this. */
  readonly fallbackCap?: number
  readonly minCap?: number
  readonly maxStops?: number
  /** `false`: any temperature or `top_p` is rejected. */
  readonly sampling?: boolean
}

export interface EffortControl {
  readonly field: string
  /** The key within the field that says which form or level is meant. */
  readonly key?: string
  /** The field holds other settings as well. */
  readonly shared?: boolean
}

/** What every step of one hand-off knows. */
export interface Fitting {
  readonly target: Target
  readonly traits: Traits
  readonly dialect: Dialect
  /** Records a setting that was clamped or left out. */
  readonly note: (adjustment: string) => void
}
