import * as Effect from "effect/Effect"
import { randomUUID } from "node:crypto"
import { numberAt, textAt } from "../fields.ts"
import { challengeFor, type Flow, inTime, nonce, poll, refused, required, showDevicePage } from "../logins/flow.ts"
import { postForm, send, summary } from "../logins/http.ts"
import { refreshFields, tokensIn, type Vendor } from "../logins/vendor.ts"

const CLIENT_ID = "78257093-7e40-4613-99e0-527b14b39113"
const CHINA_BASE_URL = "https://api.minimaxi.com/anthropic"

const portalOf = (baseUrl: string | undefined) =>
  baseUrl === CHINA_BASE_URL ? "https://api.minimaxi.com" : "https://api.minimax.io"

export const vendor: Vendor = {
  refreshRequest: (token, { baseUrl }) =>
    Effect.succeed(postForm(`${portalOf(baseUrl)}/oauth/token`, refreshFields(CLIENT_ID, token))),
  read: (json, now) => {
    // The one field holds either a time in epoch milliseconds or a lifetime in seconds.
    const expiry = numberAt(json, "expired_in")
    return { expiresAt: expiry === undefined || expiry > now / 2 ? expiry : now + expiry * 1000 }
  }
}

export const flow: Flow = Effect.fnUntraced(function* (ui, { region }) {
  const baseUrl = region === "cn" ? CHINA_BASE_URL : undefined
  const portal = portalOf(baseUrl)
  const verifier = nonce()
  const state = nonce()
  const scope = "group_id profile model.completion"
  const started = yield* send(
    postForm(
      `${portal}/oauth/code`,
      { response_type: "code", client_id: CLIENT_ID, scope, state, ...challengeFor(verifier) },
      { "x-request-id": randomUUID() }
    )
  )
  if ((yield* required(started, "state")) !== state) return yield* refused(`${started.host} answered another request.`)
  const request = postForm(`${portal}/oauth/token`, {
    grant_type: "urn:ietf:params:oauth:grant-type:user_code",
    client_id: CLIENT_ID,
    user_code: yield* required(started, "user_code"),
    code_verifier: verifier
  })
  yield* showDevicePage(ui, started)
  const reply = yield* inTime(
    poll({
      request,
      intervalSeconds: (numberAt(started.json, "interval") ?? 2000) / 1000,
      isPending: ({ status, json }) => status === 200 && json?.status !== "success" && json?.status !== "error"
    })
  )
  if (textAt(reply.json, "status") === "error") return yield* refused(`${summary(reply)} with the status "error".`)
  return yield* tokensIn(vendor, reply, { baseUrl })
})
