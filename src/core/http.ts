export type Headers = Readonly<Record<string, string>>

/** An HTTP request, ready to send. Header names are in lower case. */
export interface WireRequest {
  readonly method: "GET" | "POST"
  readonly url: string
  readonly headers: Headers
  readonly body?: string | Uint8Array | undefined
}
