import { LocumEvent, type RouteName } from "./events.ts"
import type { Kind } from "./failure.ts"

export const routeLabel = ({ provider, model }: RouteName): string => `${provider}:${model}`

export const kindLabel: Readonly<Record<Kind, string>> = {
  capacity: "out of credit or quota",
  rate_limit: "rate limited",
  transient: "unavailable",
  auth: "not authorised",
  not_found: "not found",
  context_overflow: "too small for the request",
  content_policy: "refusing the content",
  bad_request: "rejecting the request"
}

/** `0.3 s`, `45 s`, `12 min`, `3 h 20 min` or `6 d`. */
export const durationLabel = (seconds: number): string => {
  if (seconds < 0.95) return `${Math.max(seconds, 0.1).toFixed(1)} s`
  if (seconds < 119.5) return `${Math.round(seconds)} s`
  const minutes = Math.round(seconds / 60)
  if (minutes < 60) return `${minutes} min`
  if (minutes >= 48 * 60) return `${Math.round(minutes / (24 * 60))} d`
  return `${Math.floor(minutes / 60)} h${minutes % 60 === 0 ? "" : ` ${minutes % 60} min`}`
}

/** Cuts a text to a length, and marks the cut. */
export const shorten = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, length - 1).trimEnd()}…`

const because = (reason: string) => reason && ` (${shorten(reason, 120).replace(/\.$/, "")})`

/** An event as one line. */
export const describeEvent: (event: LocumEvent) => string = LocumEvent.$match({
  Switched: ({ from, to, kind, reason, retryInSeconds }) =>
    `${routeLabel(from)} is ${kindLabel[kind]}${because(reason)}. Using ${routeLabel(to)}` +
    (retryInSeconds ? `; will try again in ${durationLabel(retryInSeconds)}.` : "."),
  Rotated: ({ route, from, to, kind }) => `${routeLabel(route)}: ${from} is ${kindLabel[kind]}. Using ${to}.`,
  Waiting: ({ route, kind, reason, seconds }) =>
    `${routeLabel(route)} is ${kindLabel[kind]}${because(reason)}. Waiting ${durationLabel(seconds)}.`,
  Returned: ({ route }) => `Back on ${routeLabel(route)}.`,
  Refreshed: ({ credential }) => `Refreshed ${credential}.`,
  Refused: ({ route, reason }) => `${routeLabel(route)} refused to answer (${reason}).`,
  Exhausted: ({ task, reason }) => `Auxiliary ${task}: ${reason}; all fallbacks exhausted`,
  Detected: ({ route, variable }) => `No provider is chosen, so using ${routeLabel(route)} because ${variable} is set.`,
  Warning: ({ message }) => message
})
