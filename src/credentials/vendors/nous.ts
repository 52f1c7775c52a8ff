import * as Effect from "effect/Effect"
import { textAt } from "../fields.ts"
import { deviceFlow, type Flow } from "../logins/flow.ts"
import { postForm } from "../logins/http.ts"
import { tokensIn, type Vendor } from "../logins/vendor.ts"

const client = {
  codeUrl: "https://portal.nousresearch.com/api/oauth/device/code",
  tokenUrl: "https://portal.nousresearch.com/api/oauth/token",
  clientId: "hermes-cli",
  scope: "inference:invoke"
}

export const vendor: Vendor = {
  refreshRequest: (token) =>
    Effect.succeed(
      postForm(
        client.tokenUrl,
        { grant_type: "refresh_token", client_id: client.clientId },
        { "x-nous-refresh-token": token }
      )
    ),
  read: (json) => ({ baseUrl: textAt(json, "inference_base_url") })
}

export const flow: Flow = (ui) => Effect.flatMap(deviceFlow(ui, client), (reply) => tokensIn(vendor, reply))
