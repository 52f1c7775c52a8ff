/** The subjects that Locum is compared with, the best first. */
export const peersOf = ({ figures }) =>
  Object.entries(figures)
    .filter(([name]) => name !== "locum" && name !== "floor")
    .toSorted(([, a], [, b]) => a.median - b.median)

/** Locum's median as a share of the best peer's, or of its own in the measure that `versus` names. */
export const ratioOf = (measure, all) => {
  const own = measure.figures.locum
  const other = measure.versus ? all.find(({ id }) => id === measure.versus)?.figures.locum : peersOf(measure)[0]?.[1]
  return own && other && own.median / other.median
}
