import { readFileSync, writeFileSync } from "node:fs"
import { pathTo } from "../harness/processes.mjs"
import { chartOf } from "./chart.mjs"
import { describeSetting } from "./setting.mjs"
import { tablesOf } from "./tables.mjs"

const fourDigits = (_, value) =>
  typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(4)) : value

/** Writes the results, the chart, and what stands between `<!-- name -->` and `<!-- /name -->` on the page. */
export const save = (results) => {
  writeFileSync(pathTo("results.json"), `${JSON.stringify(results, fourDigits, 2)}\n`)
  writeFileSync(pathTo("../docs/performance.svg"), chartOf(results.measures))

  const file = pathTo("../docs/performance.md")
  const sections = { setting: describeSetting(results.setting), ...tablesOf(results) }
  const page = readFileSync(file, "utf8").replace(
    /<!-- (\w+) -->[^]*?<!-- \/\1 -->/g,
    (_, name) => `<!-- ${name} -->\n\n${sections[name]}\n\n<!-- /${name} -->`
  )
  writeFileSync(file, page)
}
