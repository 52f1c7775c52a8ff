import { features } from "./features.mjs"
import { memory } from "./memory.mjs"
import { scaling } from "./scaling.mjs"
import { targets } from "./targets.mjs"

/** Three rounds of everything would take a quarter of an hour. */
const rounds = { targets: 3, features: 1, scaling: 3, memory: 1 }

export const measures = Object.entries({ targets, features, scaling, memory }).flatMap(([group, list]) =>
  list.map((measure) => ({ group, unit: "µs", rounds: rounds[group], ...measure }))
)
