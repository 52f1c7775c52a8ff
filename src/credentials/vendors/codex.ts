import * as Effect from "effect/Effect"
import { claimsOf, numberAt, textAt, valueAt } from "../fields.ts"
import { listenForCode } from "../logins/callback.ts"
import { challengeFor, type Flow, inTime, type LoginUi, nonce, poll, required } from "../logins/flow.ts"
import { postForm, postJson, send } from "../logins/http.ts"
import { refreshFields, tokensIn, type Vendor } from "../logins/vendor.ts"

const ISSUER = "https://auth.openai.com"
const TOKEN_URL = `${ISSUER}/oauth/token`
const CLIENT_ID = "app_EMoamEEZ73f0CkXaXp7hrann"
/** The only one that the client is registered with. */
const CALLBACK = new URL("http://localhost:1455/auth/callback")

export const vendor: Vendor = {
  refreshRequest: (token) => Effect.succeed(postJson(TOKEN_URL, refreshFields(CLIENT_ID, token))),
  rejectsWith: [400, 403],
  headers: (token) => {
    const claim = valueAt(claimsOf(token), "https://api.openai.com/auth")
    const account = textAt(claim, "chatgpt_account_id")
    // A workspace that is held to a region answers 401 without this.
    const residency = textAt(claim, "chatgpt_data_residency") ?? textAt(claim, "chatgpt_compute_residency")
    return {
      ...(account && { "chatgpt-account-id": account }),
      ...(residency && { "x-openai-internal-codex-residency": residency })
    }
  }
}

/** OpenAI's own device flow, in which the server makes the verifier. */
const byDevice = Effect.fnUntraced(function* (ui: LoginUi) {
  const started = yield* send(postJson(`${ISSUER}/api/accounts/deviceauth/usercode`, { client_id: CLIENT_ID }))
  const code = yield* Effect.catch(required(started, "user_code"), () => required(started, "usercode"))
  const request = postJson(`${ISSUER}/api/accounts/deviceauth/token`, {
    device_auth_id: yield* required(started, "device_auth_id"),
    user_code: code
  })
  yield* ui.show({ url: `${ISSUER}/codex/device`, code })
  const intervalSeconds = numberAt(started.json, "interval")
  const approved = yield* inTime(
    poll({ request, intervalSeconds, isPending: ({ status }) => status === 403 || status === 404 })
  )
  return {
    code: yield* required(approved, "authorization_code"),
    code_verifier: yield* required(approved, "code_verifier"),
    redirect_uri: `${ISSUER}/deviceauth/callback`
  }
})

const byBrowser = Effect.fnUntraced(function* (ui: LoginUi) {
  const verifier = nonce()
  const state = nonce()
  const callback = yield* listenForCode(
    Number(CALLBACK.port),
    (url) => url.pathname === CALLBACK.pathname && url.searchParams.get("state") === state
  )
  if (callback === undefined) return yield* byDevice(ui)
  const query = new URLSearchParams({
    response_type: "code",
    client_id: CLIENT_ID,
    redirect_uri: CALLBACK.href,
    scope: "openid profile email offline_access",
    id_token_add_organizations: "true",
    state,
    ...challengeFor(verifier)
  })
  yield* ui.show({ url: `${ISSUER}/oauth/authorize?${query}` })
  return { code: yield* callback.code, code_verifier: verifier, redirect_uri: CALLBACK.href }
}, Effect.scoped)

export const flow: Flow = Effect.fnUntraced(function* (ui, { browser }) {
  const approval = yield* browser ? byBrowser(ui) : byDevice(ui)
  const reply = yield* send(
    postForm(TOKEN_URL, { grant_type: "authorization_code", client_id: CLIENT_ID, ...approval })
  )
  return yield* tokensIn(vendor, reply)
})
