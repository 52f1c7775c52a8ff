import * as Redacted from "effect/Redacted"
import type { Grant } from "../credentials/credential.ts"
import type { Route } from "../resolve/route.ts"

/** Shorter keys are placeholders such as `x`, and shorter header values are settings such as `true`. */
const MIN_KEY_LENGTH = 4
const MIN_SETTING_LENGTH = 12

/** Removes from a provider's words every secret that the request carried, as it is or as it might be encoded. */
export const redact = (text: string, route: Route, grant: Grant | undefined): string => {
  const keys = [grant?.token, ...(grant?.secrets ?? [])].flatMap((secret) => (secret ? [Redacted.value(secret)] : []))
  const settings = [
    ...Object.values(Redacted.value(route.headers)).flatMap((value) => [value, value.replace(/^\w+ /, "")]),
    ...Object.values(route.traits.query ?? {}),
    ...new URLSearchParams(route.baseUrl.split("?")[1]).values()
  ]
  return [
    ...keys.filter(({ length }) => length >= MIN_KEY_LENGTH),
    ...settings.filter(({ length }) => length >= MIN_SETTING_LENGTH)
  ]
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length)
    .reduce((clean, secret) => clean.replaceAll(secret, "[redacted]"), text)
}
