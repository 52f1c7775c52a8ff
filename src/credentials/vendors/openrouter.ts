import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { listenForCode } from "../logins/callback.ts"
import { challengeFor, type Flow, nonce, refused, required } from "../logins/flow.ts"
import { postJson, send } from "../logins/http.ts"

export const flow: Flow = Effect.fnUntraced(function* (ui, { browser = true }) {
  const verifier = nonce()
  const query = new URLSearchParams(challengeFor(verifier))
  // OpenRouter returns no `state`, so the path does its job.
  const path = `/callback/${nonce()}`
  const callback = browser ? yield* listenForCode(0, (url) => url.pathname === path) : undefined
  if (callback !== undefined) query.set("callback_url", `http://localhost:${callback.port}${path}`)
  yield* ui.show({ url: `https://openrouter.ai/auth?${query}` })
  const code = (yield* callback?.code ?? ui.askCode).trim()
  const fields = { code, code_verifier: verifier, code_challenge_method: "S256" }
  const reply = yield* send(postJson("https://openrouter.ai/api/v1/auth/keys", fields))
  if (reply.status === 403) return yield* refused("The code is wrong, used, or over 10 minutes old.")
  return Redacted.make(yield* required(reply, "key"))
}, Effect.scoped)
