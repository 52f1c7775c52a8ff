import * as Effect from "effect/Effect"
import type { Failure } from "../../core/failure.ts"
import { hostMatches } from "../../providers/hosts.ts"
import { deviceFlow, type Flow, required } from "../logins/flow.ts"
import { postForm, send } from "../logins/http.ts"
import { refreshFields, tokensIn, type Vendor } from "../logins/vendor.ts"

const ISSUER = "https://auth.x.ai"
const clientId = "b1a00492-073a-47ea-816f-4c329264a828"
const scope = "openid profile email offline_access grok-cli:access api:access"

const discoverTokenUrl = Effect.gen(function* () {
  const reply = yield* send({ method: "GET", url: `${ISSUER}/.well-known/openid-configuration`, headers: {} })
  const url = URL.parse(yield* required(reply, "token_endpoint"))
  if (url?.protocol === "https:" && url.port === "" && hostMatches("*.x.ai", url)) return url.href
  const message = `${reply.host} named a token endpoint outside x.ai, so nothing was sent there.`
  return yield* Effect.fail<Failure>({ kind: "transient", cause: "invalid_reply", message })
})

export const vendor: Vendor = {
  refreshRequest: (token) => Effect.map(discoverTokenUrl, (url) => postForm(url, refreshFields(clientId, token))),
  rejectsWith: [400, 403]
}

export const flow: Flow = Effect.fnUntraced(function* (ui) {
  const tokenUrl = yield* discoverTokenUrl
  const reply = yield* deviceFlow(ui, { codeUrl: `${ISSUER}/oauth2/device/code`, tokenUrl, clientId, scope })
  return yield* tokensIn(vendor, reply)
})
