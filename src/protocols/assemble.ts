import type { Headers } from "../core/http.ts"
import { encodeBody } from "./body.ts"
import { endsWithToolResult, hasMedia } from "./fitness.ts"
import type { Plan } from "./hand-off/index.ts"
import { isImage } from "./hand-off/media.ts"
import { merge } from "./json.ts"
import type { Rendered } from "./protocol.ts"

interface Wire {
  /** Given the base URL without its query or a trailing slash, the URL to post to. */
  readonly address: (base: string) => string
  readonly query?: Readonly<Record<string, string>> | undefined
  readonly headers?: Headers
  readonly body: object
  /** Wraps the body before the route's `extra_body` is added. */
  readonly envelope?: ((body: object) => object) | undefined
}

const urlFor = ({ fitting: { target, traits } }: Plan, wire: Wire): string => {
  const mark = target.baseUrl.indexOf("?")
  let base = mark < 0 ? target.baseUrl : target.baseUrl.slice(0, mark)
  while (base.endsWith("/")) base = base.slice(0, -1)
  if (traits.default_path !== undefined && URL.parse(base)?.pathname === "/") base += traits.default_path
  const address = wire.address(base)
  if (mark < 0 && traits.query === undefined && wire.query === undefined) return address
  const query = new URLSearchParams(mark < 0 ? "" : target.baseUrl.slice(mark))
  for (const [name, value] of Object.entries({ ...traits.query, ...wire.query })) {
    if (!query.has(name)) query.set(name, value)
  }
  return query.size > 0 ? `${address}?${query}` : address
}

const headersFor = ({ request, fitting: { dialect, target, traits } }: Plan, wire: Wire): Headers => {
  const headers = { ...wire.headers }
  const add = (more: Headers = {}) => {
    for (const [name, value] of Object.entries(more)) headers[name.toLowerCase()] = value
  }
  if (request.native?.protocol === dialect.protocol) add(request.native.headers)
  if (traits.vision_headers !== undefined && hasMedia(request, isImage)) add(traits.vision_headers)
  if (traits.session_header !== undefined) add({ [traits.session_header]: target.session() })
  if (traits.initiator_header !== undefined) {
    add({ [traits.initiator_header]: endsWithToolResult(request) ? "agent" : "user" })
  }
  return headers
}

/** Adds what a route asks of every protocol alike. The renderer's fields beat the client's, and `extra_body` beats both. */
export const assemble = (plan: Plan, wire: Wire): Rendered => {
  const { target, traits, note } = plan.fitting
  const own = merge<object>(plan.settings.fields, wire.body)
  const body = merge(wire.envelope?.(own) ?? own, traits.extra_body)
  if (traits.session_field !== undefined && !(traits.session_field in body)) {
    Reflect.set(body, traits.session_field, target.session())
  }
  if (!plan.stream) Reflect.deleteProperty(body, "stream_options")
  for (const field of traits.omit_fields ?? []) {
    if (field in body) note(`${field} left out`)
    Reflect.deleteProperty(body, field)
  }
  return {
    url: urlFor(plan, wire),
    headers: headersFor(plan, wire),
    body: encodeBody(body),
    toolNames: plan.tools.renamed,
    adjustments: [...plan.adjustments]
  }
}

/** `base` ending in `path`, whether or not the user wrote it there already. */
export const endingIn = (base: string, path: string): string => (base.endsWith(path) ? base : base + path)
