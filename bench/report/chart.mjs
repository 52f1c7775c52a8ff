// One small panel of bars for each target that has a peer. It paints its own background, so it reads on any page.
import { peersOf, ratioOf } from "./compare.mjs"
import { figure, nameOf, times } from "./format.mjs"

const MARGIN = 24
const HEADER = 52
const PANEL_WIDTH = 400
const GUTTER = 32
const TITLE_HEIGHT = 14
const ROW_HEIGHT = 21
const PANEL_GAP = 34
const LABEL_WIDTH = 82
const BAR_WIDTH = 250
const WIDTH = 2 * (MARGIN + PANEL_WIDTH) + GUTTER

const style = `
text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.strong { font-weight: 600 }
.quiet { fill: #59636e }
.page { fill: #ffffff }
.locum { fill: #0969da }
.peer { fill: #818b98 }
.floor { fill: #d1d9e0 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc }
  .quiet { fill: #9198a1 }
  .page { fill: #0d1117 }
  .locum { fill: #4493f8 }
  .floor { fill: #3d444d }
}`

const text = (x, y, content, classes = "", anchor = "start") =>
  `<text x="${x}" y="${y}" class="${classes}" text-anchor="${anchor}">${content}</text>`

const barsOf = (measure) => [
  { name: "Locum", kind: "locum", ...measure.figures.locum },
  ...peersOf(measure).map(([name, found]) => ({ name: nameOf(name), kind: "peer", ...found })),
  { name: "node:http", kind: "floor", ...measure.figures.floor }
]

const panel = (measure, x, y) => {
  const bars = barsOf(measure)
  const longest = Math.max(...bars.map(({ median }) => median))
  const rows = bars.flatMap(({ name, kind, median }, index) => {
    const top = y + TITLE_HEIGHT + index * ROW_HEIGHT
    const width = Math.max(1, Math.round((median / longest) * BAR_WIDTH))
    const classes = kind === "locum" ? "strong" : "quiet"
    return [
      text(x, top + 12, name, classes),
      `<rect x="${x + LABEL_WIDTH}" y="${top}" width="${width}" height="15" rx="2" class="${kind}"/>`,
      text(x + LABEL_WIDTH + width + 6, top + 12, figure({ median }), classes)
    ]
  })
  return [
    text(x, y, measure.title, "strong"),
    text(x + PANEL_WIDTH, y, times(ratioOf(measure)), "strong locum", "end"),
    ...rows
  ]
}

/** Gives the elements of panels set one under another, and where they end. */
const column = (measures, x) => {
  let y = MARGIN + HEADER
  const elements = measures.flatMap((measure) => {
    const top = y
    y += TITLE_HEIGHT + barsOf(measure).length * ROW_HEIGHT + PANEL_GAP
    return panel(measure, x, top)
  })
  return { elements, bottom: y - PANEL_GAP }
}

export const chartOf = (measures) => {
  const charted = measures.filter(({ group, figures }) => group === "targets" && figures.floor)
  const columns = [false, true].map((isGateway, index) =>
    column(
      charted.filter(({ id }) => id.startsWith("gateway") === isGateway),
      MARGIN + index * (PANEL_WIDTH + GUTTER)
    )
  )
  const height = Math.max(...columns.map(({ bottom }) => bottom)) + MARGIN
  const caption = "Shorter is better. Each panel has its own scale, and gives Locum as a multiple of the best peer."
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    "<title>Locum's cost beside its peers' and bare node:http's</title>",
    `<style>${style}\n</style>`,
    `<rect width="${WIDTH}" height="${height}" rx="8" class="page"/>`,
    text(MARGIN, MARGIN + 12, caption, "quiet"),
    ...columns.flatMap(({ elements }) => elements),
    "</svg>\n"
  ].join("\n")
}
