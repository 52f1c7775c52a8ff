import * as Effect from "effect/Effect"
import { routeLabel } from "../../core/wording.ts"
import { unusableWarning } from "../../resolve/chain.ts"
import { distinctBy } from "../../resolve/distinct.ts"
import type { Route } from "../../resolve/route.ts"
import { declaredChains, type NamedChain } from "../doctor/chains.ts"
import { type Drill, drill } from "../doctor/drill.ts"
import { examineLive, examineOffline, type Finding } from "../doctor/examine.ts"
import { exitWith } from "../failure.ts"
import type * as flags from "../flags.ts"
import { routeJson, routeKey } from "../routes.ts"
import { offline, warningLine } from "../runtime.ts"
import { report, withProgress } from "../terminal/screen.ts"
import { bad, bold, dim, good, type Line, oneLine, table } from "../terminal/text.ts"

const ROUTES_AT_ONCE = 4

type Options = flags.Input<typeof flags.doctor>

interface Row {
  readonly chain: string
  readonly route: Route
  readonly finding: Finding
}

/** Each route is examined once, however many chains it stands in. */
const examineAll = Effect.fnUntraced(function* (chains: ReadonlyArray<NamedChain>, { live, timeout }: Options) {
  const places = chains.flatMap(({ name, selector, chain }) => chain.routes.map((route) => ({ name, selector, route })))
  const findings = new Map(
    yield* Effect.forEach(
      distinctBy(places, ({ route }) => routeKey(route)),
      ({ selector, route }) =>
        Effect.map(
          live ? examineLive(selector, route, timeout) : examineOffline(route),
          (finding) => [routeKey(route), finding] as const
        ),
      { concurrency: ROUTES_AT_ONCE }
    )
  )
  const rows = places.flatMap(({ name, route }): Array<Row> => {
    const finding = findings.get(routeKey(route))
    return finding === undefined ? [] : [{ chain: name, route, finding }]
  })
  return { rows, total: findings.size, dead: [...findings.values()].filter(({ ok }) => !ok).length }
})

const rowsTable = (rows: ReadonlyArray<Row>) =>
  table(
    rows.map(({ chain, route, finding }, index) => [
      bold(rows[index - 1]?.chain === chain ? "" : chain),
      finding.ok ? good("ok") : bad("dead"),
      routeLabel(route),
      finding.ok ? dim(finding.detail) : finding.detail
    ])
  )

const drillLines = ({ name, answer, attempts, ok }: Drill): ReadonlyArray<Line> => [
  [bold(name), ": ", (ok ? good : bad)(oneLine(answer ? `${routeLabel(answer)} answers` : "nobody answers"))],
  ...table(
    attempts.map((attempt) => [
      routeLabel(attempt),
      attempt.outcome,
      dim(attempt.detail ?? `${Math.round(attempt.millis ?? 0)} ms`)
    ]),
    "  "
  )
]

const verdict = (total: number, dead: number, live: boolean): Line => {
  if (dead > 0) return bad(`${dead} of ${total} ${total === 1 ? "route" : "routes"} ${dead === 1 ? "is" : "are"} dead.`)
  const routes = total === 1 ? "The route" : total === 2 ? "Both routes" : `All ${total} routes`
  return live
    ? good(`${routes} answered.`)
    : [good(`${routes} can be used.`), dim(" To send each a request: locum doctor --live")]
}

export const doctor = offline(
  Effect.fnUntraced(function* (options: Options) {
    const { json, live, drill: fault, timeout } = options
    const chains = yield* declaredChains
    const { rows, total, dead } = yield* withProgress(examineAll(chains, options), "Checking the routes")
    const drills =
      fault === undefined
        ? []
        : yield* Effect.forEach(chains, (named) => withProgress(drill(named, fault, timeout), `Drilling ${named.name}`))

    const inTable = new Set(rows.map(({ route }) => unusableWarning(route)))
    const warnings = [
      ...new Set([
        ...chains.flatMap(({ chain }) => chain.warnings).filter((warning) => !inTable.has(warning)),
        ...rows.flatMap(({ route, finding }) => finding.warnings.map((warning) => `${routeLabel(route)}: ${warning}`)),
        ...(chains[0]?.chain.routes.length === 1 ? ["The main model has no fallback. Add one: locum fallback add"] : [])
      ])
    ]
    const ok = dead === 0 && drills.every((each) => each.ok)
    yield* exitWith(ok ? 0 : 1)
    yield* report(
      json,
      {
        ok,
        routes: rows.map(({ chain, route, finding }) => ({
          chain,
          ...routeJson(route),
          ok: finding.ok,
          outcome: finding.outcome,
          detail: finding.detail
        })),
        drills: drills.map(({ name, ok, answer, attempts }) => ({
          chain: name,
          kind: fault,
          ok,
          provider: answer?.provider ?? null,
          model: answer?.model ?? null,
          attempts
        })),
        warnings
      },
      [
        ...rowsTable(rows),
        "",
        ...warnings.map(warningLine),
        ...(fault !== undefined && dead === 0 && !live ? [] : [verdict(total, dead, live), ...(fault ? [""] : [])]),
        ...(fault === undefined
          ? []
          : [`With a simulated ${fault} failure on each primary:`, ...drills.flatMap(drillLines)])
      ]
    )
  })
)
