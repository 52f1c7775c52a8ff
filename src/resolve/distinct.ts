/** The first of each that share a key, in order and in linear time. */
export const distinctBy = <A>(all: ReadonlyArray<A>, keyOf: (item: A) => string): Array<A> => {
  const seen = new Set<string>()
  return all.filter((item) => seen.size < seen.add(keyOf(item)).size)
}
