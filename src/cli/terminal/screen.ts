import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { dim, type Line, oneLine, render } from "./text.ts"

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
const FRAME_MILLIS = 100
/** A wait shorter than this gets no spinner. */
const QUIET_FRAMES = 4
const ERASE_LINE = "\r\x1b[2K"

/** Both streams may be the one terminal, so what it shows is tracked in one place. */
const screen = { midLine: false, spinning: false, quietFrames: 0, isAsking: false }
/** Set from a result's first `write` until `endLine`: the notices that must not break into it. */
let held: Array<Line> | undefined

export const hasColour = (stream: NodeJS.WriteStream): boolean => stream.isTTY && stream.hasColors()

export const canAnimate = (stream: NodeJS.WriteStream): boolean => stream.isTTY && process.env.TERM !== "dumb"

const eraseSpinner = () => {
  if (screen.spinning) process.stderr.write(ERASE_LINE)
  screen.spinning = false
  screen.quietFrames = 0
}

/** Waits for a slow reader. A failure to write is the stream's `error` event, which ends the program. */
const send = (stream: NodeJS.WriteStream, text: string) =>
  Effect.callback<void>((resume) => {
    eraseSpinner()
    stream.write(text, () => resume(Effect.void))
  })

/** Part of a result, which more will follow. */
export const write = (line: Line): Effect.Effect<void> =>
  Effect.suspend(() => {
    const bare = render(line, false)
    if (bare === "") return Effect.void
    held ??= []
    screen.midLine = !bare.endsWith("\n")
    return send(process.stdout, render(line, hasColour(process.stdout)))
  })

const sendLines = (stream: NodeJS.WriteStream, lines: ReadonlyArray<Line>) =>
  lines.length === 0 ? Effect.void : send(stream, lines.map((line) => `${render(line, hasColour(stream))}\n`).join(""))

/** Ends what `write` began. */
export const endLine: Effect.Effect<void> = Effect.gen(function* () {
  const [notices = [], wasMidLine] = [held, screen.midLine]
  held = undefined
  screen.midLine = false
  if (wasMidLine) yield* send(process.stdout, "\n")
  yield* sendLines(process.stderr, notices)
})

const linesTo = (stream: NodeJS.WriteStream, lines: ReadonlyArray<Line>) =>
  Effect.andThen(endLine, sendLines(stream, lines))

/** A notice that waits for the end of any answer being written. */
export const mention = (...lines: ReadonlyArray<Line>): Effect.Effect<void> =>
  Effect.suspend(() => (held === undefined ? notify(...lines) : Effect.succeed(void held.push(...lines))))

/** A result, on standard output. */
export const print = (...lines: ReadonlyArray<Line>): Effect.Effect<void> => linesTo(process.stdout, lines)

/** A notice, on standard error. */
export const notify = (...lines: ReadonlyArray<Line>): Effect.Effect<void> => linesTo(process.stderr, lines)

/** JSON allows DEL and the C1 controls as they are, but terminals act on them. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, undefined, indent).replace(/[\x7f-\x9f]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`)

export const printJson = (value: unknown): Effect.Effect<void> =>
  print(toJson(value, process.stdout.isTTY ? 2 : undefined))

/** A report, in whichever form was asked for. */
export const report = (json: boolean, value: unknown, lines: ReadonlyArray<Line>): Effect.Effect<void> =>
  json ? printJson(value) : print(...lines)

/** Shows a spinner and the time taken whenever the effect leaves the terminal still for a moment. */
export const withProgress = <A, E, R>(effect: Effect.Effect<A, E, R>, label: string): Effect.Effect<A, E, R> => {
  if (!canAnimate(process.stderr)) return effect
  const spin = Effect.gen(function* () {
    for (let frame = 1; ; frame++) {
      yield* Effect.sleep(FRAME_MILLIS)
      if (++screen.quietFrames < QUIET_FRAMES || screen.midLine || screen.isAsking) continue
      const seconds = Math.floor((frame * FRAME_MILLIS) / 1000)
      const text = `${FRAMES[frame % FRAMES.length]} ${oneLine(label)}${seconds > 1 ? ` (${seconds} s)` : ""}`
      // A line that wraps could not be erased.
      const fitted = text.slice(0, (process.stderr.columns || 80) - 1)
      process.stderr.write(ERASE_LINE + render(dim(fitted), hasColour(process.stderr)))
      screen.spinning = true
    }
  })
  return Effect.acquireUseRelease(
    Effect.forkChild(spin),
    () => effect,
    (spinner) => Effect.map(Fiber.interrupt(spinner), eraseSpinner)
  )
}

/** Keeps a spinner off the screen while a prompt has it. */
export const holdProgress = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> => {
  const hold = (isAsking: boolean) => Effect.sync(() => ((screen.isAsking = isAsking), eraseSpinner()))
  return Effect.ensuring(Effect.andThen(hold(true), effect), hold(false))
}

/** Resolves once all that was written has left the process. */
export const flush = (): Promise<unknown> =>
  Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))))
