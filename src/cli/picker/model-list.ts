import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ApiMode } from "../../core/api-mode.ts"
import { baseUrlUnder } from "../../credentials/credential.ts"
import { Credentials } from "../../credentials/Credentials.ts"
import { wireHeaders } from "../../failover/wire.ts"
import { loadProtocol } from "../../protocols/load.ts"
import type { Route } from "../../resolve/route.ts"
import type { Settings } from "../../resolve/Settings.ts"
import { readBody } from "../../transport/body.ts"
import { Transport } from "../../transport/Transport.ts"
import { currentSettings } from "../runtime.ts"

const MAX_LIST_BYTES = 16 * 1024 * 1024
const PATIENCE = "10 seconds"

interface Listing {
  readonly path: (base: string) => string
  readonly query?: Readonly<Record<string, string>>
  readonly headers?: Readonly<Record<string, string>>
}

const openAi: Listing = { path: (base) => `${base}/models` }

const listings: Partial<Record<ApiMode, Listing>> = {
  chat_completions: openAi,
  codex_responses: openAi,
  anthropic_messages: {
    path: (base) => `${base.replace(/\/v1$/, "")}/v1/models`,
    query: { limit: "1000" },
    headers: { "anthropic-version": "2023-06-01" }
  },
  gemini_native: { path: (base) => `${base || "/v1beta"}/models`, query: { pageSize: "1000" } }
}

const Identified = Schema.Array(Schema.Struct({ id: Schema.String }))

const decodeList = Schema.decodeUnknownEffect(
  Schema.fromJsonString(
    Schema.Union([
      Schema.Struct({ data: Identified }),
      Identified,
      Schema.Struct({
        models: Schema.Array(
          Schema.Struct({
            name: Schema.String,
            supportedGenerationMethods: Schema.optional(Schema.Array(Schema.String))
          })
        )
      })
    ])
  )
)

const idsIn = (list: Effect.Success<ReturnType<typeof decodeList>>) =>
  "models" in list
    ? list.models
        .filter((model) => model.supportedGenerationMethods?.includes("generateContent") ?? true)
        .map(({ name }) => name.replace(/^models\//, ""))
    : ("data" in list ? list.data : list).map(({ id }) => id)

/** The models that a route's endpoint lists. The failure is a few words of ours, as the provider's may echo the key. */
export const fetchModels: (
  route: Route
) => Effect.Effect<ReadonlyArray<string>, string, Credentials | Transport | Settings> = Effect.fnUntraced(
  function* (route: Route) {
    const listing = listings[route.apiMode]
    const [credential] = route.credentials
    if (listing === undefined || credential === undefined) return []
    const protocol = yield* loadProtocol(route.apiMode)
    if (protocol.type !== "http") return []
    const grant = yield* (yield* Credentials).grant(credential, (yield* currentSettings).env)
    const url = new URL(baseUrlUnder(grant, route.baseUrl))
    url.pathname = listing.path(url.pathname.replace(/\/$/, ""))
    for (const [name, value] of Object.entries({ ...route.traits.query, ...listing.query }))
      url.searchParams.set(name, value)
    const headers = wireHeaders(listing.headers ?? {}, protocol, route, grant)
    const response = yield* (yield* Transport).send({ method: "GET", url: url.href, headers }, route)
    const body = yield* readBody(response, MAX_LIST_BYTES)
    if (response.status !== 200) return yield* Effect.fail({ message: `status ${response.status}` })
    return idsIn(yield* Effect.mapError(decodeList(body), () => ({ message: "the reply is not a list of models" })))
  },
  Effect.timeoutOrElse({ duration: PATIENCE, orElse: () => Effect.fail({ message: `no reply in ${PATIENCE}` }) }),
  Effect.mapError(({ message }) => message)
)
