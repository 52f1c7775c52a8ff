import type { RuntimeOptions } from "../runtime/layer.ts"
import { embed } from "./embedded.ts"
import { type Fetch, fetchThrough } from "./fetch.ts"

/** The options of `Locum.layer`: `home`, or a `config` in code, and the rest. */
export type Options = RuntimeOptions

/** What Locum gives a client's constructor. */
export interface ClientSettings {
  readonly apiKey: string
  readonly baseURL: string
  readonly fetch: Fetch
  readonly maxRetries: number
  readonly timeout: number
  readonly defaultHeaders: Record<string, null>
}

export interface Closable extends AsyncDisposable {
  /** Stops the calls in flight and closes Locum's connections. A process exits without it too. */
  readonly close: () => Promise<void>
}

/** The most that a timer takes. The SDK's ten minutes would end a call before Locum's own limits could move it on. */
const NO_TIMEOUT = 2 ** 31 - 1

/**
 * Makes an official OpenAI or Anthropic client whose calls fail over in this process. You pass the class, so Locum
 * loads neither package and you keep the version and the types that you have.
 *
 * ```ts
 * const client = withFailover(OpenAI) // was: new OpenAI()
 * ```
 */
export const withFailover = <Client extends object>(
  Client: new (settings: ClientSettings) => Client,
  options?: Options
): Client & Closable => {
  const { start, close } = embed(options)
  const client = new Client({
    // Both are placeholders that keep the SDK from reading its environment. `.invalid` never resolves.
    apiKey: "locum",
    baseURL: "http://locum.invalid",
    fetch: fetchThrough(start),
    maxRetries: 0,
    timeout: NO_TIMEOUT,
    // Headers that Locum acts on must come from the code, not from `ANTHROPIC_CUSTOM_HEADERS` and its like.
    defaultHeaders: { "anthropic-beta": null, "x-locum-conversation": null }
  })
  return Object.assign(client, { close, [Symbol.asyncDispose]: close })
}
