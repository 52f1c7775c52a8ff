import * as Cause from "effect/Cause"
import * as CliConfig from "effect/cli/CliConfig"
import * as CliOutput from "effect/cli/CliOutput"
import * as Command from "effect/cli/Command"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FileSystem from "effect/FileSystem"
import * as Layer from "effect/Layer"
import * as Path from "effect/Path"
import { ChildProcessSpawner } from "effect/process/ChildProcessSpawner"
import * as References from "effect/References"
import * as Runtime from "effect/Runtime"
import * as Stdio from "effect/Stdio"
import { Terminal } from "effect/Terminal"
import { version } from "../core/version.ts"
import { reportFailure, UsageError } from "./failure.ts"
import { locum } from "./grammar.ts"
import { flush, print } from "./terminal/screen.ts"

const INTERRUPTED = 130

const typed = process.argv.slice(2)
const args = typed[0] === "help" ? [...typed.slice(1), "--help"] : typed

/** A mistake gets its own line and a pointer, where the default would bury it under the whole help. */
const presenter: CliOutput.Presenter = {
  present: (event) => {
    if (event._tag === "Version") return print(event.version)
    if (event._tag === "Help") {
      return Effect.flatMap(
        Effect.promise(() => import("./help.ts")),
        ({ helpLines }) => print(...helpLines(event.helpDoc))
      )
    }
    // A stray word after `auth add` is likely to be a key, and the parser would repeat it.
    const isStray = event.errors.some(({ _tag }) => _tag === "UnexpectedArgument" || _tag === "UnrecognizedOption")
    const problems =
      isStray && event.commandPath.join(" ") === "locum auth add"
        ? ["Unexpected argument. A key is never an argument: type it at the prompt, or pipe it to standard input."]
        : event.errors.map((error) =>
            error.message.replace(/\s+Did you mean this\?\s+(\S+)[^]*/, ". Did you mean $1?").replace(/\s+/g, " ")
          )
    const message = [...problems, `See \`${event.commandPath.join(" ")} --help\`.`].join("\n")
    return reportFailure(new UsageError({ message }), args.includes("--json"))
  }
}

/** The parser asks for a platform for the sake of features that we do not use. Node's is slow to load. */
const parser = Layer.mergeAll(
  FileSystem.layerNoop({}),
  Path.layer,
  Stdio.layerTest({}),
  Layer.mock(Terminal, { "~effect/Terminal": "~effect/Terminal" }),
  Layer.mock(ChildProcessSpawner, {}),
  CliOutput.layerPresenter(presenter),
  CliConfig.layer({ builtIns: [GlobalFlag.Help, GlobalFlag.Version, GlobalFlag.Completions] })
)

const runMain = Runtime.makeRunMain(({ fiber }) => {
  const stop = () => fiber.interruptUnsafe(fiber.id)
  // `once`, so that a second signal ends the process even if cleaning up hangs.
  process.once("SIGINT", stop).once("SIGTERM", stop)
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {})
  process.stdout.once("error", (error: NodeJS.ErrnoException) => {
    // A reader that leaves early, as `head` does, is no failure.
    const hasLeft = error.code === "EPIPE"
    if (!hasLeft) process.stderr.write(`Could not write the output: ${error.message}\n`)
    process.exitCode = hasLeft ? (process.exitCode ?? 0) : 1
    stop()
  })
  fiber.addObserver((exit) => {
    if (Exit.isFailure(exit)) process.exitCode ??= Cause.hasInterruptsOnly(exit.cause) ? INTERRUPTED : 1
    void flush().then(() => process.exit())
  })
})

export const run = (): void =>
  Command.runWith(locum, { version })(args).pipe(
    Effect.catchTag("ShowHelp", () => Effect.void),
    Effect.provide(parser),
    // `runMain` would report a bug too, but on standard output.
    Effect.tapDefect((defect) => Effect.logError(Cause.die(defect))),
    Effect.provideService(References.LogToStderr, true),
    runMain({ disableErrorReporting: true })
  )
