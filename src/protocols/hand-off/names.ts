import { createHash } from "node:crypto"

const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

/** Nine letters and digits pass every known provider's check on ids. */
const digest = (text: string): string => {
  let id = ""
  for (const byte of createHash("sha256").update(text).digest().subarray(0, 9)) id += alphabet[byte % alphabet.length]
  return id
}

export const isPlainId = (id: string): boolean => /^[\w-]{1,64}$/.test(id)

export const isNineCharacterId = (id: string): boolean => /^[A-Za-z0-9]{9}$/.test(id)

/** Gives each call an id that is unique in the request. It depends on earlier calls only, so a cached prefix holds. */
export const makeCallIds = (): ((id: string, accepted: boolean) => string) => {
  const used = new Set<string>()
  const repeats = new Map<string, number>()
  return (id, accepted) => {
    let sent = accepted ? id : digest(id)
    while (used.has(sent)) {
      const repeat = (repeats.get(id) ?? 0) + 1
      repeats.set(id, repeat)
      sent = digest(`${repeat}:${id}`)
    }
    used.add(sent)
    return sent
  }
}

/** A tool name that every provider accepts. */
export const portableName = (name: string): string =>
  /^[A-Za-z_][\w-]{0,63}$/.test(name)
    ? name
    : `${name
        .replace(/[^\w-]/g, "_")
        .replace(/^(?=[\d-])/, "_")
        .slice(0, 54)}_${digest(name)}`
