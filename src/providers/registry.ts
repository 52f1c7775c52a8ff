import { builtIn } from "../../plugins/model-providers/index.ts"
import { isPrivate, ownsHost } from "./hosts.ts"
import type { Profile } from "./profile.ts"

export interface Registry {
  /** In order of name. */
  readonly all: ReadonlyArray<Profile>
  /** By name or alias, in any letter case. */
  readonly find: (nameOrAlias: string) => Profile | undefined
  /** The name of the profile that was probably meant. */
  readonly suggest: (misspelt: string) => string | undefined
  /** The hosted profiles whose stock host this is. Azure has none: a customer's resource may stand in for any vendor. */
  readonly vendorsOf: (url: URL) => ReadonlyArray<Profile>
}

const fold = (name: string): string => name.trim().toLowerCase()

/** The built-in profiles and these. A later profile replaces an earlier one of its name, and a name beats an alias. */
export const makeRegistry = (extra: ReadonlyArray<Profile>): Registry => {
  const given = [...builtIn, ...extra]
  const byName = new Map(given.map((profile) => [fold(profile.name), profile]))
  // A replaced profile's aliases lead to its replacement, so that configs which use them keep working.
  const aliases = new Map(
    given.flatMap((profile) => (profile.aliases ?? []).map((alias) => [fold(alias), fold(profile.name)]))
  )
  const all = [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1))
  const find = (name: string) => byName.get(fold(name)) ?? byName.get(aliases.get(fold(name)) ?? "")
  return {
    all,
    find,
    suggest: (misspelt) => find(nearest(fold(misspelt), [...byName.keys(), ...aliases.keys()]) ?? "")?.name,
    vendorsOf: (url) => {
      if (isPrivate(url)) return []
      const secure = new URL(url.href.replace(/^http:/, "https:"))
      return all.filter((profile) => !profile.local && profile.base_url !== undefined && ownsHost(profile, secure))
    }
  }
}

/** The first of the candidates that the fewest slips of the hand lead to, if those are few for the word's length. */
export const nearest = (word: string, candidates: Iterable<string>): string | undefined => {
  let best: string | undefined
  let limit = Math.min(3, Math.floor(word.length / 3))
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) > limit) continue
    const slips = editDistance(word, candidate)
    if (slips > limit) continue
    best = candidate
    limit = slips - 1
  }
  return best
}

/** Swapping two neighbours counts as one edit. */
const editDistance = (a: string, b: string): number => {
  const rows: Array<Array<number>> = []
  const at = (i: number, j: number) => (i === 0 || j === 0 ? i + j : (rows[i]?.[j] ?? Infinity))
  for (let i = 1; i <= a.length; i++) {
    const row: Array<number> = (rows[i] = [])
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]
      row[j] = Math.min(
        at(i - 1, j) + 1,
        at(i, j - 1) + 1,
        at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? at(i - 2, j - 2) + 1 : Infinity
      )
    }
  }
  return at(a.length, b.length)
}
