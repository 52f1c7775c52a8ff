// The process that makes calls: with a library as the subject itself, or as the load on a gateway.
import { answerOf, question } from "../inputs.mjs"
import { cpuMicros, offer } from "./probe.mjs"
import { median } from "./statistics.mjs"
import { workloads } from "./workloads.mjs"

const connect = async ({ client, routes }) => (await import(`../clients/${client}.mjs`)).connect(routes)

const inParallel = (count, run) => Promise.all(Array.from({ length: count }, run))

const outcomeOf = (text, failed) => {
  if (failed) return text ? "error after text" : "error"
  if (text === answerOf("primary") || text === answerOf("backup")) return "answered"
  if (!text) return "silently empty"
  return text.includes(answerOf("backup")) ? "spliced" : "silently cut"
}

const observe = async (client, stream) => {
  const began = performance.now()
  let text = ""
  let failed = false
  try {
    if (stream) await client.stream(question, (piece) => (text += piece))
    else text = await client.generate(question)
  } catch {
    failed = true
  }
  return { outcome: outcomeOf(text, failed), millis: performance.now() - began }
}

let call
let smallCall

offer({
  prepare: async ({ workload, ...job }) => {
    const client = await connect(job)
    call = workloads[workload.name](client, workload)
    smallCall = workloads.answer(client, {})
  },

  /** Gives the median time of a call, in milliseconds. */
  repeat: async ({ count, concurrency = 1, small = false }) => {
    const times = []
    let left = count
    await inParallel(concurrency, async () => {
      while (left-- > 0) {
        const began = performance.now()
        await (small ? smallCall : call)()
        times.push(performance.now() - began)
      }
    })
    return median(times)
  },

  /** Gives the CPU time from before the import to the first answer. */
  firstCall: async (job) => {
    const before = cpuMicros()
    await workloads.answer(await connect(job), {})()
    return cpuMicros() - before
  },

  /** Resolves once every stream has delivered text, and leaves them open. */
  holdStreams: async ({ count, ...job }) => {
    const client = await connect(job)
    const open = () =>
      new Promise((resolve, reject) => {
        // Nothing handles a later failure, so it ends this process and with it the sample.
        client.stream(question, resolve).finally(() => reject(new Error("A stream ended with no text")))
      })
    let left = count
    await inParallel(50, async () => {
      while (left-- > 0) await open()
    })
  },

  /** Gives what came of each call that ended within the time allowed. */
  endure: async ({ calls, together, stream, patienceMillis, ...job }) => {
    const client = await connect(job)
    const results = []
    let left = calls
    const work = inParallel(together ? calls : 1, async () => {
      while (left-- > 0) results.push(await observe(client, stream))
    })
    await Promise.race([work, new Promise((resolve) => setTimeout(resolve, patienceMillis))])
    left = 0
    return results
  }
})
