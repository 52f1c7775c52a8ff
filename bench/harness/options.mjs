import { parseArgs } from "node:util"
import { faultSubjects } from "../measures/faults.mjs"
import { measures } from "../measures/index.mjs"

const groups = [...new Set(measures.map(({ group }) => group))]
const allSubjects = [...new Set([...measures.flatMap(({ subjects }) => Object.keys(subjects)), ...faultSubjects])]
const idsIn = (group) => measures.filter((measure) => measure.group === group).map(({ id }) => id)

export const usage = `Usage: npm run bench -- [MEASURE or GROUP]... [options]

  --only A,B   only these subjects: ${allSubjects.join(", ")}
  --quick      one round with a fifth of the calls; code is less warm, so figures are higher
  --rounds N   by default 3 for targets and scaling, and 1 for the rest
  --profile    write a .cpuprofile of Locum's process for each measure, to a temporary folder
  --save       after a whole run, rewrite bench/results.json, docs/performance.md and its chart

${groups.map((group) => `${group}: ${idsIn(group).join(" ")}`).join("\n\n")}

faults`

const flag = { type: "boolean", default: false }
const text = { type: "string" }

const rejectUnknown = (given, known, sort) => {
  const unknown = given.find((name) => !known.includes(name))
  if (unknown !== undefined) throw new Error(`There is no ${sort} named ${unknown}.`)
}

/** The chosen measures with the chosen subjects, and Locum's part of any measure that they are set beside. */
const choose = (names, only) => {
  const chosen = measures.filter(({ id, group }) => names.includes(id) || names.includes(group))
  return measures.flatMap((measure) => {
    const asBaseline = chosen.some(({ versus }) => versus === measure.id)
    const subjects = Object.entries(measure.subjects).filter(
      ([name]) => only.includes(name) && (chosen.includes(measure) || (asBaseline && name === "locum"))
    )
    return subjects.length > 0 ? [{ ...measure, subjects }] : []
  })
}

export const readOptions = () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { only: text, rounds: text, quick: flag, profile: flag, save: flag, help: flag }
  })
  const names = positionals.length > 0 ? positionals : [...groups, "faults"]
  const only = values.only?.split(",") ?? allSubjects
  const usualRounds = values.quick || values.profile ? 1 : undefined
  const rounds = values.rounds === undefined ? usualRounds : Number(values.rounds)
  rejectUnknown(names, [...groups, "faults", ...measures.map(({ id }) => id)], "measure")
  rejectUnknown(only, allSubjects, "subject")
  if (!/^[1-9]\d*$/.test(rounds ?? 1)) throw new Error("--rounds takes a whole number above 0.")
  if (values.save && (positionals.length > 0 || values.only || values.profile)) {
    throw new Error("--save needs a whole run: name no measure, and leave out --only and --profile.")
  }
  return {
    ...values,
    measures: choose(names, only).map((measure) => ({ ...measure, rounds: rounds ?? measure.rounds })),
    faultSubjects: names.includes("faults") ? faultSubjects.filter((name) => only.includes(name)) : []
  }
}
