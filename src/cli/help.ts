import type { FlagDoc, HelpDoc } from "effect/cli/HelpDoc"
import * as Option from "effect/Option"
import { accent, bold, dim, type Line, table } from "./terminal/text.ts"

type Row = readonly [name: string, description: string]

const section = (title: string, rows: ReadonlyArray<Row> = []): ReadonlyArray<Line> =>
  rows.length === 0
    ? []
    : [
        "",
        bold(`${title}:`),
        ...table(
          rows.map(([name, description]) => [accent(name), description]),
          "  "
        )
      ]

const flagRow = ({ name, aliases, type, description }: FlagDoc): Row => {
  const names = [`--${name}`, ...aliases].join(", ")
  // The parser's own --completions spells its choices out twice.
  const value = name === "completions" ? " SHELL" : type === "boolean" ? "" : ` ${type}`
  return [names + value, Option.getOrElse(description, () => "")]
}

/** The parser's own layout ignores the terminal's width, and puts the commands last. */
export const helpLines = (doc: HelpDoc): ReadonlyArray<Line> => [
  doc.description,
  "",
  [bold("Usage: "), doc.usage],
  ...(doc.subcommands ?? []).flatMap(({ group = "Commands", commands }) =>
    section(
      group,
      commands.map(({ name, alias, description }) => [alias ? `${name}, ${alias}` : name, description])
    )
  ),
  ...section(
    "Arguments",
    doc.args?.map(({ name, description }) => [name, Option.getOrElse(description, () => "")])
  ),
  ...section("Flags", doc.flags.map(flagRow)),
  ...section("Flags of every command", doc.globalFlags?.map(flagRow)),
  ...(doc.examples?.length ? ["", bold("Examples:"), ...doc.examples.map(({ command }) => dim(`  ${command}`))] : [])
]
