import { features } from "./features.mjs"
import { memory } from "./memory.mjs"
import { scaling } from "./scaling.mjs"
import { targets } from "./targets.mjs"

export const measures = Object.entries({ targets, features, scaling, memory }).flatMap(([group, list]) =>
  list.map((measure) => ({ group, unit: "µs", ...measure }))
)
