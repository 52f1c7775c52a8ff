import * as Effect from "effect/Effect"
import type { Failure } from "../core/failure.ts"
import type { WireRequest } from "../core/http.ts"
import type { SendOptions, Transport, WireResponse } from "./Transport.ts"

const MAX_REDIRECTS = 3

/** Follows the redirects that keep the method and the body, as long as the key stays with the same origin. */
export const sendWithinOrigin = (
  transport: Transport["Service"],
  request: WireRequest,
  options: SendOptions,
  redirectsLeft: number = MAX_REDIRECTS
): Effect.Effect<WireResponse, Failure> =>
  Effect.flatMap(transport.send(request, options), (response) => {
    const url = redirectsLeft > 0 ? nextUrl(request.url, response) : undefined
    if (url === undefined) return Effect.succeed(response)
    response.close({ complete: true })
    return sendWithinOrigin(transport, { ...request, url }, options, redirectsLeft - 1)
  })

const nextUrl = (from: string, { status, headers: { location } }: WireResponse) => {
  if ((status !== 307 && status !== 308) || !location || !URL.canParse(location, from)) return undefined
  const to = new URL(location, from)
  return to.origin === new URL(from).origin ? to.href : undefined
}
