import type * as Redacted from "effect/Redacted"

/** A program to start, with no shell. */
export interface Command {
  readonly program: string
  readonly args: ReadonlyArray<string>
  /** Variables on top of the process's own, such as those of the home's `.env`. */
  readonly env: Redacted.Redacted<Readonly<Record<string, string | undefined>>>
}
