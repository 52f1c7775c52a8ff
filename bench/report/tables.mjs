import { peersOf, ratioOf } from "./compare.mjs"
import { figure, markdownTable, nameOf, times } from "./format.mjs"

const verdict = (value, bound, shown) =>
  value !== undefined && bound !== undefined && `${shown}: ${value <= bound ? "met" : "**missed**"}`

const fractions = new Map([2, 3, 4, 5, 8].map((parts) => [1 / parts, `1/${parts}`]))
const share = (bound) => fractions.get(bound) ?? `${bound}×`

const measureRow = (measure, all) => {
  const { id, title, unit, figures, versus, must, aim, limit, skip } = measure
  const [best, ...others] = peersOf(measure).map(([name, found]) => `${nameOf(name)} ${figure(found, unit)}`)
  const ratio = ratioOf(measure, all)
  return {
    Measure: title,
    Name: `\`${id}\``,
    Locum: skip ? `not run: ${skip}` : figures.locum && figure(figures.locum, unit),
    "Compared with": versus ? `Locum's \`${versus}\`` : best,
    Ratio: ratio && times(ratio),
    Must: limit ? verdict(figures.locum?.median, limit, `${limit} ${unit}`) : verdict(ratio, must, share(must)),
    Aim: verdict(ratio, aim, share(aim)),
    "Other peer": others.join(", "),
    Floor: figures.floor && figure(figures.floor, unit)
  }
}

const millis = (micros) => (micros / 1_000).toFixed(micros < 10_000 ? 1 : 0)

const faultCell = ({ outcomes, median, slowest, toPrimary, toBackup }, hopeless) => {
  const expected = hopeless ? "error" : "answered"
  const counts = Object.entries(outcomes).map(([outcome, count]) =>
    outcome === expected ? `${count} ${outcome}` : `**${count} ${outcome}**`
  )
  const time = median !== undefined && `${millis(median)} / ${millis(slowest)} ms`
  return [counts.join(", "), time, `P ${toPrimary}${hopeless ? `, B ${toBackup}` : ""}`].filter(Boolean).join("; ")
}

const faultRow = ({ title, hopeless, subjects }) => ({
  "The primary": title,
  ...Object.fromEntries(Object.entries(subjects).map(([name, cell]) => [nameOf(name), faultCell(cell, hopeless)]))
})

/** A Markdown table for each group that was run. */
export const tablesOf = ({ measures, faults }) => {
  const rows = {}
  for (const measure of measures) (rows[measure.group] ??= []).push(measureRow(measure, measures))
  if (faults.length > 0) rows.faults = faults.map(faultRow)
  return Object.fromEntries(Object.entries(rows).map(([group, list]) => [group, markdownTable(list)]))
}
