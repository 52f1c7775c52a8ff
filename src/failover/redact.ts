import * as Redacted from "effect/Redacted"
import type { Grant } from "../credentials/credential.ts"
import type { Route } from "../resolve/route.ts"

/** Shorter keys are placeholders such as `x`, and shorter header values are settings such as `true`. */
const MIN_KEY_LENGTH = 4
const MIN_SETTING_LENGTH = 12
/** So long a run of a key's characters is no accident. */
const MIN_PIECE_LENGTH = 12

/** Removes from a provider's words every secret that the request carried, as it is or as it might be encoded. */
export const redact = (text: string, route: Route, grant: Grant | undefined): string => {
  const keys = [grant?.token, ...(grant?.secrets ?? [])].flatMap((secret) => (secret ? [Redacted.value(secret)] : []))
  const settings = [
    ...Object.values(Redacted.value(route.headers)).flatMap((value) => [value, value.replace(/^\w+ /, "")]),
    ...Object.values(route.traits.query ?? {}),
    ...new URLSearchParams(route.baseUrl.split("?")[1]).values()
  ]
  const withoutWholes = [
    ...keys.filter(({ length }) => length >= MIN_KEY_LENGTH),
    ...settings.filter(({ length }) => length >= MIN_SETTING_LENGTH)
  ]
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length)
    .reduce((clean, secret) => clean.replaceAll(secret, "[redacted]"), text)
  return keys.reduce(withoutPieces, withoutWholes)
}

/** A key may come back cut short, or with some of its characters escaped. */
const withoutPieces = (text: string, key: string): string => {
  const isPiece = (at: number) =>
    at + MIN_PIECE_LENGTH <= text.length && key.includes(text.slice(at, at + MIN_PIECE_LENGTH))
  let clean = ""
  let copied = 0
  for (let at = 0; at < text.length; at++) {
    if (!isPiece(at)) continue
    if (at >= copied) clean += `${text.slice(copied, at)}[redacted]`
    copied = at + MIN_PIECE_LENGTH
  }
  return clean + text.slice(copied)
}
