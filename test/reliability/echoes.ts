import type { Kind } from "locum"
import { Step } from "locum/testing"

const MARKER = "Zq7Xw3Vk9Jm2Hb6Nc4Td8Rf5"

/** It has characters that a URL and a page would each write another way. */
export const markedKey = (serial: number | string = 0): string => `sk-${serial}-${MARKER}/+${MARKER}=`

const pieces = Array.from({ length: MARKER.length - 7 }, (_, start) => MARKER.slice(start, start + 8))

/** Each place where even a piece of the key shows, with what surrounds it. */
export const leaksIn = (text: string): ReadonlyArray<string> =>
  Array.from(text.matchAll(new RegExp(pieces.join("|"), "gi")), ({ index }) =>
    text.slice(Math.max(0, index - 100), index + 60)
  )

const kinds: ReadonlyArray<Kind> = [
  "capacity",
  "rate_limit",
  "transient",
  "auth",
  "not_found",
  "context_overflow",
  "content_policy",
  "bad_request"
]

const json = { "content-type": "application/json" }
const events = { "content-type": "text/event-stream" }
const html = { "content-type": "text/html" }
const page = (key: string) => `<html><title>Blocked ${key}</title><body><p>Bearer ${key}</p></body></html>`
const padding = (length: number) => "lorem ".repeat(length).slice(0, length)

type Echo = readonly [name: string, step: (key: string) => Step]

/** Every way in which a provider might say a key back. */
export const echoes: ReadonlyArray<Echo> = [
  ...kinds.flatMap((kind): ReadonlyArray<Echo> => [
    [`a ${kind} status`, () => Step.fail(kind, { echoKey: true })],
    [`${kind} in a 200`, () => Step.failInReply(kind, { echoKey: true })],
    [`${kind} in mid-stream`, () => Step.failInReply(kind, { echoKey: true, after: "Hello", paceMs: 1 })]
  ]),
  // Around each length at which a message or a body is cut.
  ...[90, 270, 970, 1_970].flatMap((length): ReadonlyArray<Echo> => [
    [`a message of ${length}`, (key) => Step.fail("transient", { message: padding(length) + key + padding(500) })],
    [`a word of ${length}`, (key) => Step.raw({ status: 500, body: "x".repeat(length) + key + "x".repeat(500) })],
    [`blanks of ${length}`, (key) => Step.raw({ status: 500, body: `No${" ".repeat(length)}${key} more` })]
  ]),
  ["a body past its limit", (key) => Step.raw({ status: 500, body: `No${" ".repeat(1024 * 1024 - 50)}${key}` })],
  ["a refusal", (key) => Step.refuse({ explanation: `Not for ${key}`, category: key })],
  ["a slow refusal", (key) => Step.refuse({ explanation: `Not for ${key}`, paceMs: 1 })],
  ["an error page", (key) => Step.raw({ status: 403, headers: html, body: page(key) })],
  ["an escaped page", (key) => Step.raw({ status: 403, headers: html, body: page(key.replaceAll("/", "&#x2F;")) })],
  ["a page in a 200", (key) => Step.raw({ headers: html, body: page(key) })],
  ["a redirect", (key) => Step.raw({ status: 307, headers: { location: `http://127.0.0.1:1/${key}?key=${key}` } })],
  ["headers", (key) => Step.raw({ status: 500, headers: { "x-request-id": key, "www-authenticate": key } })],
  ["an encoded URL", (key) => Step.fail("not_found", { message: `No /v1?key=${encodeURIComponent(key)}` })],
  ["an error's code", (key) => Step.raw({ status: 500, body: { error: { code: key, type: key } } })],
  ["cut JSON", (key) => Step.raw({ status: 500, body: `{"error":{"message":"Bad ${key.replaceAll("/", "\\/")} and` })],
  ["a malformed reply", (key) => Step.raw({ headers: json, body: `{"key": ${key}}` })],
  ["a reply of another shape", (key) => Step.raw({ headers: json, body: { key, choices: key, content: key } })],
  ["a malformed event", (key) => Step.raw({ headers: events, body: `data: {${key}\n\n` })],
  ["an unknown event", (key) => Step.raw({ headers: events, body: `event: ${key}\ndata: {"type":"${key}"}\n\n` })],
  ["a cut tool call", (key) => Step.cut({ after: { toolCalls: [{ name: key, arguments: { key } }] } })]
]
