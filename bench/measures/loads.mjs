// Every subject of a measure gets the same load, and so does each measure that is compared with it.

export const small = { workload: { name: "answer" }, warmUp: 10_000, calls: 3_000 }

export const busy = { ...small, concurrency: 32 }

/** Small calls come first, so that what is measured is the cost of size and not that of a young process. */
const smallFirst = 5_000

export const large = (kilobytes, script) => ({
  smallFirst,
  workload: { name: "answer", kilobytes, script },
  warmUp: 16_000 / kilobytes,
  calls: 24_000 / kilobytes,
  per: kilobytes / 400
})

export const burst = (chunks) => ({
  smallFirst,
  routes: { primary: `burst-${chunks}` },
  workload: { name: "stream", chunks },
  warmUp: 100_000 / chunks,
  calls: 100_000 / chunks,
  per: chunks
})

export const withRoutes = (load, routes) => ({ ...load, routes: { ...load.routes, ...routes } })
