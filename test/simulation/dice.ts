export interface Dice {
  readonly chance: (probability: number) => boolean
  /** Both ends included. */
  readonly between: (low: number, high: number) => number
  readonly pick: <A>(items: ReadonlyArray<A>) => A
  readonly some: <A>(low: number, high: number, make: (index: number) => A) => Array<A>
}

/** Mulberry32. */
export const diceOf = (seed: number): Dice => {
  let state = Math.imul(seed, 0x9e3779b1)
  const next = () => {
    state = (state + 0x6d2b79f5) | 0
    let bits = Math.imul(state ^ (state >>> 15), state | 1)
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61)
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32
  }
  const between = (low: number, high: number) => low + Math.floor(next() * (high - low + 1))
  return {
    chance: (probability) => next() < probability,
    between,
    pick: <A>(items: ReadonlyArray<A>) => items[between(0, items.length - 1)] as A,
    some: (low, high, make) => Array.from({ length: between(low, high) }, (_, index) => make(index))
  }
}
