import * as Effect from "effect/Effect"
import type { Env } from "./config.ts"

const REFERENCE = /\$\{([^${}]+)\}/g
const BARE_REFERENCE = /^(?:\$|\$?env:|os\.environ\/)([A-Za-z_]\w*)$/
const NAME_AND_DEFAULT = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s
/** To a shell and to Hermes, a `#` within a word is part of it. dotenv would cut the value there. */
const WORD_WITH_HASH = /^([^#=\r\n]+=[ \t]*)([^\s#'"`]+#[^\s']*)/gm
/** No variable is this long unless references double each other. */
const MAX_VALUE_LENGTH = 128 * 1024

/** A variable's value, trimmed. Blank means unset. */
export const variable = (env: Env, name: string): string | undefined =>
  (Object.hasOwn(env, name) && env[name]?.trim()) || undefined

/**
 * A value that is exactly `$NAME`, or PowerShell's or LiteLLM's way to write that, as `${NAME}`. Only keys and URLs are
 * read so: other text may well begin with a dollar.
 */
export const braced = (text: string): string => text.replace(BARE_REFERENCE, "$${$1}")

/** Replaces `${NAME}`, `${env:NAME}` and `${NAME:-default}`. One that has no value is left as it is. */
export const expand = (text: string, lookup: (name: string) => string | undefined): string => {
  let added = 0
  return text.replace(REFERENCE, (whole, inner: string) => {
    const [, name, otherwise] = NAME_AND_DEFAULT.exec(inner.trim()) ?? []
    const value = (name === undefined ? undefined : lookup(name)) ?? otherwise ?? whole
    added += value.length
    return added > MAX_VALUE_LENGTH ? whole : value
  })
}

/** Describes the first reference that expansion left in a text, as the end of a sentence. */
export const unresolved = (text: string): string | undefined => {
  const [first] = text.matchAll(REFERENCE)
  if (first === undefined) return undefined
  const name = NAME_AND_DEFAULT.exec(first[1]?.trim() ?? "")?.[1]
  return name === undefined
    ? "holds a ${...} reference that is not to a variable. Write ${NAME}, or use key_cmd for a secret manager."
    : `refers to ${name}, which is not set. Set it in .env or the environment.`
}

/** The variables of a `.env` file that have a value, with references to each other and to the shell's expanded. */
export const parseEnvFile = (text: string, shell: Env): Effect.Effect<Env> =>
  Effect.map(
    Effect.promise(() => import("dotenv")),
    ({ default: dotenv }) => {
      const parsed = dotenv.parse(text.replace(WORD_WITH_HASH, "$1'$2'"))
      const values = new Map(Object.entries(parsed).filter(([, value]) => value.trim() !== ""))
      for (const [name, value] of values) {
        const lookup = (other: string) => (other === name ? undefined : values.get(other)) ?? variable(shell, other)
        values.set(name, expand(braced(value), lookup))
      }
      return Object.fromEntries(values)
    }
  )
