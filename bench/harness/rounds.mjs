import { join } from "node:path"
import { onStage } from "./stage.mjs"
import { spread } from "./statistics.mjs"

const rotated = (list, by) => list.map((_, index) => list[(index + by) % list.length])

/** Every round visits every measure and subject, so that a slow minute on the machine falls on all of them alike. */
export const runRounds = async ({ upstream, measures, quick, profiles, onProgress, onFailure }) => {
  const scaled = (count) => Math.ceil(quick ? count / 5 : count)
  const samples = new Map(measures.map(({ id, subjects }) => [id, new Map(subjects.map(([name]) => [name, []]))]))

  const rounds = Math.max(...measures.map((measure) => measure.rounds))
  for (let round = 0; round < rounds; round++) {
    for (const { id, subjects, rounds: own, skip } of measures) {
      if (skip || round >= own) continue
      for (const [name, sample] of rotated(subjects, round)) {
        onProgress(`round ${round + 1} of ${rounds}: ${id}, ${name}`)
        const profile = profiles && name === "locum" ? join(profiles, `${id}.cpuprofile`) : undefined
        await onStage(upstream, (stage) => sample({ stage, scaled, profile })).then(
          (figure) => samples.get(id).get(name).push(figure),
          (error) => onFailure(`${id}, ${name}`, error)
        )
      }
    }
  }

  return measures.map(({ subjects, ...measure }) => {
    const taken = subjects
      .map(([name]) => [name, samples.get(measure.id).get(name)])
      .filter(([, figures]) => figures.length > 0)
    return { ...measure, figures: Object.fromEntries(taken.map(([name, figures]) => [name, spread(figures)])) }
  })
}
