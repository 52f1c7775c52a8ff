import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { userAgent } from "../../core/version.ts"
import { numberAt, textAt } from "../fields.ts"
import { deviceFlow, type Flow, required } from "../logins/flow.ts"
import { redeem, type Vendor } from "../logins/vendor.ts"

const client = {
  codeUrl: "https://github.com/login/device/code",
  tokenUrl: "https://github.com/login/oauth/access_token",
  clientId: "Iv1.b507a08c87ecfe98",
  scope: "read:user"
}

/** The GitHub token stands in for a refresh token: it is exchanged again and again, and never rotates. */
export const vendor: Vendor = {
  refreshRequest: (token) =>
    Effect.succeed({
      method: "GET",
      url: "https://api.github.com/copilot_internal/v2/token",
      headers: { authorization: `token ${token}` }
    }),
  rejectsWith: [403, 404],
  read: (json, now) => {
    const access = textAt(json, "token")
    const proxy = access?.match(/(?:^|;)proxy-ep=proxy\.([^;]+)/)?.[1]
    // The service may refuse a token once `refresh_in` has passed, and that needs no agreement on the time.
    const lifetime = numberAt(json, "refresh_in")
    const expiresAt = lifetime === undefined ? numberAt(json, "expires_at") : now / 1000 + lifetime
    return {
      access,
      expiresAt: (expiresAt ?? now / 1000 + 1800) * 1000,
      baseUrl: textAt(json, "endpoints", "api") ?? (proxy && `https://api.${proxy}`)
    }
  },
  // A call that names no client here is a 400.
  headers: () => ({ "editor-version": userAgent })
}

export const flow: Flow = Effect.fnUntraced(function* (ui) {
  const github = yield* required(yield* deviceFlow(ui, client), "access_token")
  return yield* redeem(vendor, { refresh: Redacted.make(github) }, {})
})
