import * as Effect from "effect/Effect"
import type * as Redacted from "effect/Redacted"
import { createHash, randomBytes } from "node:crypto"
import type { Failure } from "../../core/failure.ts"
import type { WireRequest } from "../../core/http.ts"
import type { Transport } from "../../transport/Transport.ts"
import { isToken, numberAt, textAt } from "../fields.ts"
import type { Tokens } from "../store.ts"
import { isOutage, postForm, type Reply, send, summary, unusable } from "./http.ts"

/** How a login talks to the user. To cancel, interrupt. */
export interface LoginUi {
  /** A vendor's restriction, given before anything is sent or saved. */
  readonly notice: (text: string) => Effect.Effect<void>
  /** The page to open, and the code to enter there. It should return at once. */
  readonly show: (page: { readonly url: string; readonly code?: string }) => Effect.Effect<void>
  /** The code that the page gave the user. */
  readonly askCode: Effect.Effect<string>
}

export interface FlowOptions {
  /** Whether a browser on this machine is sent back to Locum. By default it is for `openrouter` alone. */
  readonly browser?: boolean | undefined
  /** `cn` is MiniMax's service in China. */
  readonly region?: "cn" | undefined
}

/** Ends in a login, or in an ordinary API key. */
export type Flow = (
  ui: LoginUi,
  options: FlowOptions
) => Effect.Effect<Tokens | Redacted.Redacted<string>, Failure, Transport>

export const refused = (message: string): Effect.Effect<never, Failure> => Effect.fail({ kind: "auth", message })

export const nonce = (): string => randomBytes(32).toString("base64url")

export const challengeFor = (verifier: string): { code_challenge: string; code_challenge_method: string } => ({
  code_challenge: createHash("sha256").update(verifier).digest("base64url"),
  code_challenge_method: "S256"
})

/** A field that the flow cannot go on without. It may be shown on a terminal, so it must be plain. */
export const required = (reply: Reply, field: string): Effect.Effect<string, Failure> => {
  const value = textAt(reply.json, field)
  return reply.status < 300 && value !== undefined && isToken(value)
    ? Effect.succeed(value)
    : Effect.fail(unusable(reply))
}

/** Shows the page and the code that a device authorization reply names. */
export const showDevicePage: (ui: LoginUi, reply: Reply) => Effect.Effect<void, Failure> = Effect.fnUntraced(
  function* (ui, reply) {
    const code = yield* required(reply, "user_code")
    const url = yield* Effect.catch(required(reply, "verification_uri_complete"), () =>
      required(reply, "verification_uri")
    )
    // The address may be handed to the system's opener.
    if (!url.startsWith("https://") || !URL.canParse(url)) return yield* Effect.fail(unusable(reply))
    yield* ui.show({ url: new URL(url).href, code })
  }
)

export const inTime = <A, R>(
  waiting: Effect.Effect<A, Failure, R>,
  seconds: number = 900
): Effect.Effect<A, Failure, R> =>
  Effect.timeoutOrElse(waiting, {
    duration: seconds * 1000,
    orElse: () => refused("It was not approved in time.")
  })

interface Polling {
  readonly request: WireRequest
  readonly intervalSeconds: number | undefined
  readonly isPending: (reply: Reply) => boolean
}

/** Asks until the user has decided. An outage meanwhile does not end the login. */
export const poll: (polling: Polling) => Effect.Effect<Reply, Failure, Transport> = Effect.fnUntraced(function* ({
  request,
  intervalSeconds = 5,
  isPending
}: Polling) {
  let seconds = Math.max(1, intervalSeconds)
  while (true) {
    yield* Effect.sleep(seconds * 1000)
    const reply = yield* Effect.orElseSucceed(send(request), () => undefined)
    if (reply === undefined) continue
    if (reply.code === "slow_down" || reply.status === 429) seconds += 5
    else if (!isPending(reply) && !isOutage(reply)) {
      return reply.status < 300 && reply.json?.error === undefined ? reply : yield* refused(`${summary(reply)}.`)
    }
  }
})

interface DeviceClient {
  readonly codeUrl: string
  readonly tokenUrl: string
  readonly clientId: string
  readonly scope: string
}

/** The device flow of RFC 8628. Gives the token reply. */
export const deviceFlow: (ui: LoginUi, client: DeviceClient) => Effect.Effect<Reply, Failure, Transport> =
  Effect.fnUntraced(function* (ui, { codeUrl, tokenUrl, clientId, scope }) {
    const started = yield* send(postForm(codeUrl, { client_id: clientId, scope }))
    const request = postForm(tokenUrl, {
      grant_type: "urn:ietf:params:oauth:grant-type:device_code",
      client_id: clientId,
      device_code: yield* required(started, "device_code")
    })
    yield* showDevicePage(ui, started)
    const intervalSeconds = numberAt(started.json, "interval")
    const approved = poll({ request, intervalSeconds, isPending: ({ code }) => code === "authorization_pending" })
    return yield* inTime(approved, numberAt(started.json, "expires_in"))
  })
