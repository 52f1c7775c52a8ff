export type Path = ReadonlyArray<string | number>

/** A config as it was given, in a file or in code. */
export interface Source {
  readonly value: unknown
  /** The file and line of the key at a path. */
  readonly locate: (path: Path) => string | undefined
  /** A scalar as it was typed, since the number 3.10 is not the model id `3.10`. */
  readonly typed: (path: Path) => string | undefined
}

export const sourceInCode = (value: unknown): Source => ({ value, locate: () => undefined, typed: () => undefined })
